import pLimit from 'p-limit';
import * as vscode from 'vscode';
import type { App } from '../../app/app';
import { ChatDestinations } from '../../app/delivery/chat-destination';
import type { Request } from '../../app/delivery/deliver';
import type { Destination } from '../../app/delivery/destination';
import { joined, LONG_LINES } from '../../core/attach/envelope';
import { digestOf } from '../../core/config/json-digest';
import { flash, whileShowingProgress } from '../ui/progress';
import { confirm } from '../ui/quick-input';
import { addChips, chatModels, chatProblem, onDidSendChip } from './chat';
import { askAboutCrowding, dialogReviewer, reportLeftOut } from './reviewer';

export interface AttachOptions {
  readonly to?: 'chat' | 'clipboard';
}

/** Equal for a click and its double. */
function keyOf({ targets = [], drafts = [] }: Request, options: AttachOptions): string {
  const chosen = targets.map(({ server, uri, item, spans, sections, lines }) => [
    server.key,
    uri,
    item,
    spans,
    sections,
    lines,
  ]);
  return digestOf([chosen, drafts.map(({ provenance }) => provenance), options.to]);
}

/** Attach and Copy with Provenance: the editor's destinations and questions, on the one way to a model. */
export class Attacher implements vscode.Disposable {
  readonly #chat: ChatDestinations;
  readonly #listener: vscode.Disposable;
  readonly #underWay = new Set<string>();
  /** Each action must see the chips of the one before it. */
  readonly #queue = pLimit(1);

  constructor(private readonly app: Pick<App, 'delivery' | 'history' | 'settings' | 'runJob' | 'log'>) {
    const { history, settings, log } = app;
    this.#chat = new ChatDestinations({ models: chatModels, addChips, askAboutCrowding }, history, settings);
    this.#listener = onDidSendChip(
      () => history.unsent.map(({ file }) => history.snapshots.pathOf(file)),
      () => void history.forgetUnsent().catch(log.error),
    );
  }

  async attach(request: Request, options: AttachOptions = {}): Promise<void> {
    const key = keyOf(request, options);
    if (this.#underWay.has(key)) return;
    this.#underWay.add(key);
    try {
      await this.#queue(() => this.#deliver(request, options));
    } finally {
      this.#underWay.delete(key);
    }
  }

  dispose(): void {
    this.#listener.dispose();
  }

  async #deliver(request: Request, { to = 'chat' }: AttachOptions): Promise<void> {
    const problem = to === 'chat' ? await chatProblem() : undefined;
    if (problem !== undefined) {
      await confirm(
        problem,
        'You can copy the content with its labels, and paste it into any assistant.',
        'Copy with Provenance',
      );
    }
    const isCopy = to === 'clipboard' || problem !== undefined;
    const destination: Destination<unknown> = isCopy
      ? this.#clipboard()
      : this.#chat.open(dialogReviewer('Attach', this.app.runJob), whileShowingProgress);
    const { sent, leftOut } = await this.app.delivery.deliver(request, destination);
    if (leftOut.length === 0) return;
    const nothing = `Nothing was ${isCopy ? 'copied' : 'attached'}`;
    void reportLeftOut(leftOut, sent ? 'Left out' : nothing, !sent);
  }

  #clipboard(): Destination<boolean> {
    const { settings, runJob } = this.app;
    return {
      method: 'copy',
      toChat: false,
      takesImages: false,
      alterations: [LONG_LINES],
      reviewer: dialogReviewer('Copy', runJob),
      progress: whileShowingProgress,
      budget: () => settings.get('attach.tokenBudget'),
      async send(envelopes) {
        await vscode.env.clipboard.writeText(joined(envelopes));
        flash('Copied with provenance');
        return true;
      },
    };
  }
}
