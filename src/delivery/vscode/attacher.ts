import pLimit from 'p-limit';
import * as vscode from 'vscode';
import type { App } from '../../app';
import { ChatDestinations } from '../chat-destination';
import type { Request } from '../deliver';
import type { Destination } from '../destination';
import { terminalDestination } from '../terminal-destination';
import { joined, LONG_LINES } from '../envelope';
import { digestOf } from '../../base/json-digest';
import type { AgentTerminals } from './agent-terminals';
import { flash, whileShowingProgress } from '../../editor/progress';
import { addChips, chatModels, onDidSendChip } from './chat';
import { type Recipient, recipientFor, type Wanted } from './recipient';
import { askAboutCrowding, dialogReviewer, reportLeftOut } from './reviewer';

/** Equal for a click and its double. */
function keyOf({ targets = [], drafts = [] }: Request, wanted: Wanted): string {
  const chosen = targets.map((target) => ({ ...target, server: target.server.key, content: undefined }));
  return digestOf([chosen, drafts.map(({ provenance }) => provenance), wanted]);
}

/** Attach and Copy with Provenance: the editor's destinations and questions, on the one way to a model. */
export class Attacher implements vscode.Disposable {
  readonly #chat: ChatDestinations;
  readonly #listener: vscode.Disposable;
  readonly #underWay = new Set<string>();
  /** Each action must see the chips of the one before it. */
  readonly #queue = pLimit(1);

  constructor(
    private readonly app: Pick<App, 'delivery' | 'history' | 'settings' | 'runJob' | 'log'>,
    private readonly terminals: AgentTerminals,
  ) {
    const { history, settings, log } = app;
    this.#chat = new ChatDestinations({ models: chatModels, addChips, askAboutCrowding }, history, settings);
    this.#listener = onDidSendChip(
      () => history.unsent.map(({ file }) => history.snapshots.pathOf(file)),
      () => void history.forgetUnsent().catch(log.error),
    );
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
    const { sent, leftOut } = await this.app.delivery.deliver(request, this.#destination(recipient, request));
    if (leftOut.length === 0) return;
    const nothing = `Nothing was ${recipient === 'clipboard' ? 'copied' : 'attached'}`;
    void reportLeftOut(leftOut, sent ? 'Left out' : nothing, !sent);
  }

  #destination(recipient: Recipient, { set }: Request): Destination<unknown> {
    const { settings, runJob } = this.app;
    const reviewer = dialogReviewer(recipient === 'clipboard' ? 'Copy' : 'Attach', runJob);
    const progress = whileShowingProgress;
    if (recipient === 'chat') return this.#chat.open(reviewer, progress, set);
    if (recipient !== 'clipboard') return terminalDestination(recipient, this.app, { reviewer, progress, set });
    return {
      method: 'copy',
      toChat: false,
      takesImages: false,
      alterations: [LONG_LINES],
      reviewer,
      progress,
      budget: () => settings.get('attach.tokenBudget'),
      async send(envelopes) {
        await vscode.env.clipboard.writeText(joined(envelopes));
        flash('Copied with provenance');
        return true;
      },
    };
  }
}
