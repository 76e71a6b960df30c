import * as vscode from 'vscode';
import type { App } from '../../app';
import type { Target } from '../../servers/target';
import { checkServer } from '../check/check-server';
import { type Report, reportMarkdown } from '../check/problems';
import { throttle } from '../../base/throttle';
import { titleOf } from '../../content/naming';
import { markdownBlock } from '../../base/escape';
import { toFailure } from '../../base/failure';
import { metaJson, metaOf, serverDetails } from '../../servers/details';
import type { Server } from '../../servers/server';
import { KEPT_EXCHANGES } from '../../servers/trace/message-log';
import { isLookup, parseLookup } from '../../tools/lookup-uri';
import { messagesMarkdown } from '../messages-markdown';
import { openInBrowser } from '../../editor/platform/browser';
import type { Logs } from '../../editor/platform/logs';
import type { GeneratedText, ResourceViewer, TextTab, TextViewer } from '../../editor/views';
import { whileShowingProgress } from '../../editor/progress';
import { withRemedy } from '../../editor/remedy';

const MESSAGES_REST_MS = 400;
/** The methods whose problems are about a resource, and not a template. */
const ABOUT_RESOURCES = ['resources/list', 'resources/read', 'skills/list', 'skills/get'];

function markdownPage(server: Server, title: string, text: string): GeneratedText {
  return {
    title: `${title}: ${server.name}`,
    server: server.name,
    description: '',
    items: [{ mimeType: 'text/markdown', text }],
    sources: [server],
  };
}

/** The pages for those who write a server: the report, Messages, Server Details and `_meta`. */
export class AuthorViews {
  /** What the open Messages of a server are filtered by. */
  readonly #filters = new WeakMap<Server, string>();
  readonly #runningChecks = new WeakMap<TextTab, AbortController>();

  constructor(
    private readonly app: Pick<App, 'inspector' | 'log'>,
    private readonly textViewer: TextViewer,
    private readonly previews: ResourceViewer,
    private readonly logs: Logs,
  ) {}

  async check(server: Server): Promise<void> {
    const report = await whileShowingProgress(`Checking ${server.name}`, (signal, progress) =>
      checkServer(server.session, this.app.inspector, { signal, report: progress }),
    );
    const panel = this.textViewer.open(`check ${server.key}`, (opened) => [
      server.session.onDidRestart(() => void this.#checkAgain(server, opened).catch(this.app.log.error)),
      { dispose: () => this.#runningChecks.get(opened)?.abort() },
    ]);
    await panel.show(this.#reportPage(server, panel, report));
  }

  async showDetails(server: Server): Promise<void> {
    const { session } = server;
    const page = (text: string): GeneratedText => markdownPage(server, 'Details', text);
    const connection = await whileShowingProgress(`Connecting to ${server.name}`, (signal) =>
      session.connect({ interactive: true, signal }),
    );
    const panel = this.textViewer.open(`details ${server.key}`, (opened) => [
      session.onDidRestart(() => {
        if (session.connection)
          opened.update(page(serverDetails(session, session.connection))).catch(this.app.log.error);
      }),
    ]);
    await panel.show(page(serverDetails(session, connection)));
  }

  async showMeta({ server, uri, content }: Target): Promise<void> {
    const entry = server.lists.catalog.resources.find(uri) ?? content?.origin.entry;
    await this.textViewer.show({
      title: `_meta: ${server.session.mask(titleOf(uri, entry))}`,
      server: server.name,
      description: server.session.maskUri(uri),
      items: [{ mimeType: 'application/json', text: metaJson(metaOf(entry, content) ?? {}, server.session) }],
      sources: [server],
    });
  }

  /** It starts no server, and records from now on. */
  async showMessages(server: Server, filter = ''): Promise<void> {
    this.#filters.set(server, filter);
    const panel = this.textViewer.open(`messages ${server.key}`, (opened) => {
      const update = (): Promise<void> => opened.update(this.#messagesPage(server, opened)).catch(this.app.log.error);
      return [server.session.messages.open(throttle(MESSAGES_REST_MS, update))];
    });
    await panel.show(this.#messagesPage(server, panel));
  }

  /** Where the failed read came before the recording began, `readAgain` repeats it, unless it is a lookup. */
  async showExchange({ server, uri }: Target, readAgain: () => Promise<void>): Promise<void> {
    const { session } = server;
    const subject = isLookup(uri) ? parseLookup(uri).tool : session.maskUri(uri);
    const isRecorded = (): boolean =>
      session.messages.exchanges.some((each) => each.subject === subject && (each.reply ?? each.failure));
    await this.showMessages(server, subject);
    if (!isRecorded() && !isLookup(uri)) await readAgain();
    // No message names an adapter's resource, nor a read that failed while connecting.
    if (!isRecorded()) await this.showMessages(server);
  }

  #messagesPage(server: Server, panel: TextTab): GeneratedText {
    const { messages } = server.session;
    const filter = this.#filters.get(server) ?? '';
    const askFilter = async (): Promise<void> => {
      const prompt = 'Show the exchanges that hold all of these words. Leave it empty to show all.';
      const typed = await vscode.window.showInputBox({ title: 'Filter Messages', prompt, value: filter });
      if (typed === undefined) return;
      this.#filters.set(server, typed.trim());
      await panel.update(this.#messagesPage(server, panel));
    };
    return {
      ...markdownPage(server, 'Messages', messagesMarkdown(messages.exchanges, filter)),
      description: `The last ${KEPT_EXCHANGES} exchanges, the newest first. Credentials are masked, and long values are cut.`,
      // New credentials empty the log itself, so the tab can stay for the handshake that follows.
      sources: [],
      buttons: { Filter: askFilter, Clear: () => messages.clear() },
    };
  }

  /** After a restart that failed, a check would only start the server once more. */
  async #checkAgain(server: Server, panel: TextTab): Promise<void> {
    const { session } = server;
    const running = new AbortController();
    this.#runningChecks.get(panel)?.abort();
    this.#runningChecks.set(panel, running);
    panel.setBusy(true);
    const outcome =
      session.failure ?? (await checkServer(session, this.app.inspector, { signal: running.signal }).catch(toFailure));
    if (running.signal.aborted) return;
    panel.setBusy(false);
    if (!(outcome instanceof Error)) await panel.update(this.#reportPage(server, panel, outcome));
    else if (outcome.kind !== 'cancelled') {
      const text = `**The server could not be checked.**\n\n${markdownBlock(withRemedy(outcome))}\n`;
      await panel.update({ ...markdownPage(server, 'Check', text), buttons: this.#reportButtons(server, panel) });
    }
  }

  #reportButtons(server: Server, panel: TextTab): GeneratedText['buttons'] {
    return {
      // The old process would repeat what has been mended. The restart leads to a new check, which also shows a failure.
      async 'Check Again'() {
        panel.setBusy(true);
        await Promise.allSettled([server.session.restart()]);
        if (server.session.state === 'stopped') panel.setBusy(false);
      },
      'Show Log': () => this.logs.of(server.session.server).show(),
    };
  }

  #reportPage(server: Server, panel: TextTab, report: Report): GeneratedText {
    const links = new Map<string, () => unknown>();
    const linkTo = (href: string, follow: () => unknown): string => {
      links.set(href, follow);
      return href;
    };
    const text = reportMarkdown(report, {
      maskUri: (uri) => server.session.maskUri(uri),
      toResource: ({ method, uri }) =>
        uri && ABOUT_RESOURCES.includes(method)
          ? linkTo(`resource:${links.size}`, () => this.previews.open({ server, uri, mayRunLookup: false }))
          : undefined,
      toWeb: (url) => linkTo(url, () => openInBrowser(url)),
    });
    return { ...markdownPage(server, 'Check', text), links, buttons: this.#reportButtons(server, panel) };
  }
}
