import * as vscode from 'vscode';
import * as z from 'zod';
import type { ValidatedContent } from '../../content/validated-content';
import { Emitter } from '../../base/emitter';
import type { App } from '../../app';
import { bookmarkOf, type Target, targetOfStored, titleOfTarget } from '../../servers/target';
import { isLookup } from '../../tools/lookup-uri';
import type { Direction } from '../page-messages';
import { Trail } from '../trail';
import type { PageMessage } from './page';
import type { ResourceViewer } from '../../editor/views';
import { type Place, Preview, type PreviewOptions, savedPreview } from './preview';

const VIEW_TYPE = 'mcpResources.preview';

interface OpenOptions extends PreviewOptions {
  readonly preserveFocus?: boolean;
  /** The preview whose link the user followed. */
  readonly from?: Preview;
  /** The preview that shows it, even if that is kept. */
  readonly into?: Preview;
}

const shows = ({ resource }: Preview, { server, uri }: Target): boolean =>
  resource.server === server && resource.uri === uri;

/** The open previews. One of them is reused, like an editor's preview tab, until the user keeps it. */
export class Previews implements ResourceViewer, vscode.Disposable {
  readonly #messages = new Emitter<{ preview: Preview; message: PageMessage }>();
  readonly onMessage = this.#messages.event;
  readonly #open = new Set<Preview>();
  readonly #trail = new Trail<Place>(({ server }) => this.app.registry.get(server.key) === server);
  readonly #serializer: vscode.Disposable;

  constructor(
    private readonly app: Pick<App, 'registry' | 'bookmarks' | 'uriSecrets' | 'inspector' | 'runJob' | 'log'>,
    private readonly extensionUri: vscode.Uri,
  ) {
    this.#serializer = vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      // Its server or its credentials are gone, or a later release saved it: there is nothing to show.
      deserializeWebviewPanel: (panel, state) => this.#restore(panel, state).catch(() => void panel.dispose()),
    });
  }

  get active(): Preview | undefined {
    return [...this.#open].find(({ panel }) => panel.active);
  }

  /** The version of a resource that the user can see. */
  visibleContent(target: Target): ValidatedContent | undefined {
    return [...this.#open].find((preview) => preview.panel.visible && shows(preview, target))?.resource.content;
  }

  keep(target: Target): void {
    for (const preview of this.#open) if (shows(preview, target)) preview.keep();
  }

  open(target: Target, options: OpenOptions = {}): Promise<void> {
    const preview = this.#previewFor(target, options);
    const left = options.from ?? (preview && !shows(preview, target) ? preview : undefined);
    if (left) this.leave(left.place);
    return this.#show(target, options, preview);
  }

  /** Back will lead there. */
  leave(place: Place): void {
    this.#trail.leave(place);
    for (const preview of this.#open) preview.repaint();
  }

  async go(direction: Direction, from: Preview): Promise<void> {
    const place = this.#trail.go(direction, from.place);
    if (!place) return;
    for (const preview of this.#open) preview.repaint();
    const { visit, ...resource } = place;
    // Going back runs no lookup again.
    const [content] = isLookup(place.uri) ? place.server.cache.bodies.versionsOf(place.uri) : [];
    const target = { ...resource, content, mayRunLookup: false };
    await this.#show(target, { visit }, this.#previewFor(target, {}));
  }

  #previewFor(target: Target, { into }: OpenOptions): Preview | undefined {
    const all = [...this.#open];
    return into ?? all.find((preview) => shows(preview, target)) ?? all.find(({ isKept }) => !isKept);
  }

  async #show(target: Target, options: OpenOptions, existing: Preview | undefined): Promise<void> {
    let preview = existing;
    const isOnScreen = preview?.panel.visible ?? false;
    if (!preview) {
      const where = { viewColumn: vscode.ViewColumn.Active, preserveFocus: options.preserveFocus };
      preview = this.#adopt(vscode.window.createWebviewPanel(VIEW_TYPE, titleOfTarget(target), where), target, options);
    } else {
      const isElsewhere = !shows(preview, target) || (options.visit ?? preview.place.visit) !== preview.place.visit;
      if (isElsewhere || options.reveal || target.templateValues) preview.turnTo(target, options);
      preview.panel.reveal(undefined, options.preserveFocus);
    }
    // A new page takes the focus when it is built, which would close a picker that the caller had opened by then.
    const built = isOnScreen || options.preserveFocus ? undefined : preview.page.nextBuild();
    const { resource } = preview;
    resource.setVisible(true);
    const { content } = target;
    if (content) await resource.loadFrom(() => Promise.resolve(content));
    else if (!resource.isReading && !(resource.content && resource.liveness !== 'off'))
      await resource.load(false, target.mayRunLookup);
    const shown = { ...target, content: resource.content };
    if (shown.content) await this.app.bookmarks.visit(await bookmarkOf(this.app.uriSecrets, shown));
    await built;
  }

  dispose(): void {
    this.#serializer.dispose();
    for (const preview of this.#open) preview.dispose();
  }

  /** The panel comes back, but nothing is read, and so no server starts, until the user asks. */
  async #restore(panel: vscode.WebviewPanel, state: unknown): Promise<void> {
    const { saved } = z.object({ saved: savedPreview }).parse(state);
    const target = await targetOfStored(this.app, saved.ref, { mayRunLookup: false });
    const preview = this.#adopt(panel, target, { title: saved.title });
    if (saved.isKept) preview.keep();
  }

  #adopt(panel: vscode.WebviewPanel, target: Target, presentation: PreviewOptions): Preview {
    const preview = new Preview(panel, this.app, this.extensionUri, target, presentation, this.#trail);
    this.#open.add(preview);
    preview.page.onMessage((message) => this.#messages.fire({ preview, message }));
    panel.onDidDispose(() => {
      this.#open.delete(preview);
      preview.dispose();
    });
    return preview;
  }
}
