import pLimit from 'p-limit';
import * as vscode from 'vscode';
import type { App } from '../../app';
import { ChatDestinations } from '../chat-destination';
import { CHUNK_BYTES } from '../chunks';
import { LocalSession } from '../local-session';
import { copilotSessionsAreDefault } from '../../editor/older-editors';
import { decide } from '../../editor/quick-input';
import type { Attachment } from '../attachment-record';
import { refuseTooMany } from '../gather';
import { newsOf } from '../news';
import type { Group, Request } from '../request';
import { plainMessage } from '../../base/escape';
import type { Destination } from '../destination';
import { terminalDestination } from '../terminal-destination';
import { joined } from '../envelope';
import { digestOf } from '../../base/json-digest';
import type { AgentTerminals } from './agent-terminals';
import { flash, whileShowingProgress } from '../../editor/progress';
import { addChips, chatModels, onDidSendChip } from './chat';
import { type Recipient, recipientFor, type Wanted } from './recipient';
import { dialogReviewer, reportLeftOut } from './reviewer';

/** Equal for a click and its double. */
function keyOf(request: Request, wanted: Wanted): string {
  if ('excerpts' in request) return digestOf([request.excerpts.map(({ item }) => item.provenance), wanted]);
  refuseTooMany(request.targets);
  return digestOf([request.targets.map((each) => ({ ...each, server: each.server.key, content: undefined })), wanted]);
}

/** With `earlier`, it offers the difference between that attachment and its sources. */
async function tell(news: string, earlier: Attachment | undefined): Promise<void> {
  const buttons = earlier ? ['Show the Difference'] : [];
  if (await vscode.window.showInformationMessage(plainMessage(news), ...buttons)) {
    await vscode.commands.executeCommand('mcpResources.compare', { id: earlier?.id });
  }
}

/** Attach and Attach To: the editor's destinations and questions, on the one way to a model. */
export class Attacher implements vscode.Disposable {
  readonly #chat: ChatDestinations;
  readonly #local: LocalSession;
  readonly #listener: vscode.Disposable;
  readonly #underWay = new Set<string>();
  /** Each action must see the chips of the one before it. */
  readonly #queue = pLimit(1);

  constructor(
    private readonly app: Pick<App, 'delivery' | 'history' | 'settings' | 'runJob' | 'log'>,
    private readonly terminals: AgentTerminals,
  ) {
    const { history, settings, log } = app;
    this.#chat = new ChatDestinations(addChips, history, settings);
    this.#local = new LocalSession({ models: chatModels, ask: decide }, history, settings);
    this.#listener = onDidSendChip(
      () => this.#local.unsent.map(({ file }) => history.snapshots.pathOf(file)),
      () => void this.#local.forgetUnsent().catch(log.error),
    );
  }

  /** Only where Local sessions are the default. */
  get local(): LocalSession | undefined {
    return copilotSessionsAreDefault() ? undefined : this.#local;
  }

  async attach(request: Request, wanted: Wanted = this.app.settings.get('attach.target')): Promise<void> {
    const key = keyOf(request, wanted);
    if (this.#underWay.has(key)) return;
    this.#underWay.add(key);
    try {
      await this.#queue(async () => this.#deliver(request, await recipientFor(wanted, this.terminals)));
    } finally {
      this.#underWay.delete(key);
    }
  }

  dispose(): void {
    this.#listener.dispose();
  }

  async #deliver(request: Request, recipient: Recipient): Promise<void> {
    const { group } = request;
    const earlier = group && this.app.history.lastOf(group.key);
    const destination = this.#destination(recipient, group);
    const { sent, envelopes, leftOut } = await this.app.delivery.deliver(request, destination);
    const news = await newsOf(envelopes, earlier);
    const sentences = [...news.sentences, ...(sent && group ? await group.onSent() : [])];
    if (sentences.length > 0) void tell(sentences.join(' '), news.hasChanged ? earlier : undefined);
    const nothing = `Nothing was ${recipient === 'clipboard' ? 'copied' : 'attached'}`;
    void reportLeftOut(leftOut, sent ? undefined : nothing);
  }

  #destination(recipient: Recipient, group: Group | undefined): Destination<unknown> {
    const { settings, runJob } = this.app;
    const reviewer = dialogReviewer(recipient === 'clipboard' ? 'Copy' : 'Attach', runJob);
    const progress = whileShowingProgress;
    if (recipient === 'chat') return this.#chat.open({ reviewer, progress, group }, this.local);
    if (recipient !== 'clipboard') return terminalDestination(recipient, this.app, { reviewer, progress, group });
    return {
      method: 'copy',
      toChat: false,
      // A Copilot session makes a file of a long paste.
      chunkBytes: CHUNK_BYTES,
      reviewer,
      progress,
      budget: () => ({ tokens: settings.get('attach.tokenBudget') }),
      async send(envelopes) {
        await vscode.env.clipboard.writeText(joined(envelopes));
        flash('Copied with provenance');
        return true;
      },
    };
  }
}
