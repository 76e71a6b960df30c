import { randomUUID } from 'node:crypto';
import type * as vscode from 'vscode';
import * as z from 'zod';
import { throttle } from '../../base/throttle';
import type { Disposable } from '../../base/emitter';
import { oneLine } from '../../base/escape';
import type { ResourceEntry } from '../../base/resource';
import { ItemStatuses, itemViews } from '../item-statuses';
import { readPicture } from '../links';
import type { Trail } from '../trail';
import { LiveResource } from '../../servers/reading/live-resource';
import { failedVerification } from '../../content/item';
import { titleOf } from '../../content/naming';
import { maskUri } from '../../secrets/mask';
import { metaOf } from '../../servers/details';
import { isBlocked } from '../../servers/access';
import { storedRef } from '../../servers/stored-ref';
import type { Heading, Screen, Status } from '../page-messages';
import { withRemedy } from '../../editor/remedy';
import type { Presentation } from '../../editor/views';
import type { App } from '../../app';
import { settings } from '../../editor/platform/settings';
import { skippedValuesHint, storedRefOf, type Target, type TemplateValues } from '../../servers/target';
import type { PreviewPage } from './page';
import { pageIn } from './panel';

const STATUS_REST_MS = 300;

/** What brings a panel back after a reload. It is never content. */
export const savedPreview = z.object({ version: z.literal(1), ref: storedRef, title: z.string(), isKept: z.boolean() });
export type SavedPreview = z.infer<typeof savedPreview>;

/** What a preview showed. It holds no content, so that a long trail costs no memory. */
export type Place = Pick<Target, 'server' | 'uri' | 'templateValues'> & { readonly visit: string | undefined };
export type PreviewOptions = Presentation & { readonly visit?: string | undefined };

/** One panel, and the resource that it shows now. */
export class Preview implements Disposable {
  readonly page: PreviewPage;
  resource: LiveResource;
  isKept = false;
  #templateValues: TemplateValues | undefined;
  #presentation: PreviewOptions = {};
  #ref: SavedPreview['ref'] | undefined;
  #listener: Disposable | undefined;
  #visit = '';
  #statuses: ItemStatuses | undefined;

  constructor(
    readonly panel: vscode.WebviewPanel,
    private readonly app: Pick<App, 'uriSecrets' | 'inspector' | 'runJob' | 'log'>,
    extensionUri: vscode.Uri,
    target: Target,
    presentation: PreviewOptions,
    private readonly trail: Pick<Trail<Place>, 'canGo'>,
  ) {
    this.page = pageIn(panel, extensionUri, app.runJob, async (...link) =>
      this.resource.content?.origin.way === 'web' ? undefined : readPicture(this.resource.server, ...link),
    );
    panel.onDidChangeViewState(() => this.resource.setVisible(panel.visible));
    this.resource = this.#view(target, presentation);
  }

  /** For what the user does in the panel, where its URI is before their eyes. */
  get target(): Target {
    const { server, uri, content } = this.resource;
    return { server, uri, content, templateValues: this.#templateValues, mayRunLookup: true };
  }

  get place(): Place {
    const { server, uri, content } = this.resource;
    return { server, uri, templateValues: this.#templateValues, visit: content && this.#visit };
  }

  turnTo(target: Target, presentation: PreviewOptions): void {
    this.#listener?.dispose();
    this.resource.dispose();
    this.resource = this.#view(target, presentation);
  }

  keep(): void {
    this.isKept = true;
    this.repaint();
  }

  dispose(): void {
    this.#listener?.dispose();
    this.resource.dispose();
    this.#statuses?.dispose();
  }

  #view(target: Target, presentation: PreviewOptions): LiveResource {
    const resource = new LiveResource(target.server, target.uri);
    this.#templateValues = target.templateValues;
    this.#presentation = presentation;
    this.#visit = presentation.visit ?? randomUUID();
    this.#ref = undefined;
    this.#listener = resource.onDidChange(() => {
      if (this.#isShown()) this.page.setStatus(this.#status());
      else this.repaint();
    });
    void storedRefOf(this.app.uriSecrets, target).then((ref) => {
      if (this.resource !== resource) return;
      this.#ref = ref;
      this.repaint();
    });
    return resource;
  }

  /** Whether the page has the resource's content already. */
  #isShown(): boolean {
    return this.resource.content?.items === this.page.items;
  }

  repaint(): void {
    const { content } = this.resource;
    if (!this.#isShown()) this.#inspect();
    const screen = this.#screen();
    const { title } = screen.heading;
    this.panel.title = title;
    const saved: SavedPreview | undefined = this.#ref && { version: 1, ref: this.#ref, title, isKept: this.isKept };
    this.page.show(screen, saved, content?.items);
  }

  get #entry(): ResourceEntry | undefined {
    const { server, uri, content } = this.resource;
    return server.lists.catalog.resources.find(uri) ?? content?.origin.entry;
  }

  #screen(): Screen {
    const { state, server, uri } = this.resource;
    const entry = this.#entry;
    const heading: Heading = {
      title: entry ? titleOf(uri, entry) : (this.#presentation.title ?? titleOf(uri, undefined)),
      server: oneLine(server.session.server.name),
      uri: oneLine(maskUri(uri), 4000),
      description: entry?.description && oneLine(entry.description, 1000),
      canGo: this.trail.canGo,
    };
    const step = server.session.connection ? 'Reading…' : `Connecting to ${server.name}…`;
    if (state.type === 'dormant') return { type: 'dormant', heading };
    if (state.type === 'loading') return { type: 'loading', heading, step };
    if (state.type === 'failed') {
      const { kind, needs, data } = state.failure;
      const canSignIn = needs === 'sign-in';
      // The screen has a button for signing in.
      const cause = canSignIn ? state.failure.message : withRemedy(state.failure);
      const hint = skippedValuesHint(this.target, state.failure);
      const message = hint ? `${cause} ${hint}` : cause;
      const wasNotServed = kind === 'not-found' || kind === 'upstream';
      const fetchHost = wasNotServed && /^https:\/\//i.test(uri) && URL.canParse(uri) ? new URL(uri).host : undefined;
      const wasSent = kind !== 'cancelled' && kind !== 'invalid-argument' && !needs;
      const canEditValues = this.#templateValues !== undefined;
      return { type: 'failed', heading, kind, message, data, wasSent, canEditValues, canSignIn, fetchHost };
    }
    const { readAt, way } = state.content.origin;
    return {
      type: 'content',
      heading,
      visit: this.#visit,
      readAt,
      fromWeb: way === 'web',
      items: itemViews(state.content),
      reveal: this.#presentation.reveal,
      status: this.#status(),
    };
  }

  #status(): Status {
    const { content, liveness, isChanged, isReading, refreshFailure, server } = this.resource;
    return {
      live: liveness,
      changed: isChanged,
      refreshing: isReading,
      refreshFailure: refreshFailure && withRemedy(refreshFailure),
      canCompare: content !== undefined && server.cache.bodies.before(content).length > 0,
      canEditValues: this.#templateValues !== undefined,
      canAttach: !isBlocked(server.session.server, settings.blockedServers) && !content?.items.some(failedVerification),
      hasMeta: metaOf(this.#entry, content) !== undefined,
      links: content?.origin.entry?.links?.map(({ name, role }) => ({ name: oneLine(name, 80), role })),
      kept: this.isKept,
      findings: content?.findings ?? [],
      items: this.#statuses?.items ?? [],
    };
  }

  #inspect(): void {
    const { content } = this.resource;
    this.#statuses?.dispose();
    this.#statuses = content && new ItemStatuses(content);
    const show = throttle(STATUS_REST_MS, () => this.page.setStatus(this.#status()));
    this.#statuses?.complete(this.app, show).catch(this.app.log.error);
  }
}
