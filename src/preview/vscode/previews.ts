import * as vscode from 'vscode';
import * as z from 'zod';
import type { ValidatedContent } from '../../content/validated-content';
import { Emitter } from '../../base/emitter';
import type { App } from '../../app';
import { bookmarkOf, type Target, targetOfStored, titleOfTarget } from '../../servers/target';
import type { PageMessage } from './page';
import { pageOptions } from './page-support';
import type { Presentation, ResourceViewer } from '../../editor/views';
import { Preview, savedPreview } from './preview';
import { setPanelIcon } from '../../editor/older-editors';

const VIEW_TYPE = 'mcpResources.preview';

const shows = ({ resource }: Preview, { server, uri }: Target): boolean =>
  resource.server === server && resource.uri === uri;

/** The open previews. One of them is reused, like an editor's preview tab, until the user keeps it. */
export class Previews implements ResourceViewer, vscode.Disposable {
  readonly #messages = new Emitter<{ preview: Preview; message: PageMessage }>();
  readonly onMessage = this.#messages.event;
  readonly #open = new Set<Preview>();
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

  /** `into` is the preview that the user navigates from. */
  async open(target: Target, options: Presentation & { preserveFocus?: boolean; into?: Preview } = {}): Promise<void> {
    const all = [...this.#open];
    const same = all.find((preview) => shows(preview, target));
    let preview = options.into ?? same ?? all.find(({ isKept }) => !isKept);
    const isOnScreen = preview?.panel.visible ?? false;
    if (!preview) {
      const where = { viewColumn: vscode.ViewColumn.Active, preserveFocus: options.preserveFocus };
      const panel = vscode.window.createWebviewPanel(
        VIEW_TYPE,
        titleOfTarget(target),
        where,
        pageOptions(this.extensionUri),
      );
      preview = this.#adopt(panel, target, options);
    } else {
      if (preview !== same || options.reveal || target.templateValues) preview.turnTo(target, options);
      preview.panel.reveal(undefined, options.preserveFocus);
    }
    // A new page takes the focus when it is built, which would close a picker that the caller had opened by then.
    const built = isOnScreen || options.preserveFocus ? undefined : preview.nextBuild();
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
    panel.webview.options = pageOptions(this.extensionUri);
    const preview = this.#adopt(panel, target, { title: saved.title });
    if (saved.isKept) preview.keep();
  }

  #adopt(panel: vscode.WebviewPanel, target: Target, presentation: Presentation): Preview {
    setPanelIcon(panel, 'mcp');
    const preview = new Preview(panel, this.app, this.extensionUri, target, presentation);
    this.#open.add(preview);
    preview.onMessage((message) => this.#messages.fire({ preview, message }));
    panel.onDidDispose(() => {
      this.#open.delete(preview);
      preview.dispose();
    });
    return preview;
  }
}
