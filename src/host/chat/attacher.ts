import * as vscode from 'vscode';
import { joined, toChips } from '../../core/attach/chips';
import { differenceOf } from '../../core/attach/difference';
import type { Draft } from '../../core/attach/draft';
import { type Envelope, envelope } from '../../core/attach/envelope';
import { countTokens } from '../../core/attach/excerpts';
import { toFailure } from '../../core/model/failure';
import { flash, whileShowingProgress } from '../ui/progress';
import type { Side } from '../editor/documents';
import { confirm } from '../ui/quick-input';
import type { App } from '../../app/app';
import { settings } from '../platform/settings';
import type { Target } from '../../app/target';
import { addChips, chatProblem } from './chat';
import { assertNotBlocked, gather } from './gather';
import type { Ledger } from './ledger';
import { pickPart } from './part-picker';
import { settleAudience, settleSecrets, type Verb } from './review';

export interface AttachOptions {
  readonly verb?: Verb;
  /** Ask which part, even within the budget. */
  readonly choosePart?: boolean;
  readonly refresh?: boolean;
}

async function possibleVerb(wanted: Verb): Promise<Verb> {
  const problem = wanted === 'Attach' ? await chatProblem() : undefined;
  if (problem === undefined) return wanted;
  await confirm(
    problem,
    'You can copy the content with its labels, and paste it into any assistant.',
    'Copy with Provenance',
  );
  return 'Copy';
}

function withoutImage(draft: Draft): Draft {
  if (!draft.image) return draft;
  return { ...draft, image: undefined, text: 'An image that is not included.', changes: ['described, not included'] };
}

/** The way from chosen resources to chips in chat, or to the clipboard. It asks only where it has a reason. */
export class Attacher {
  constructor(
    private readonly app: App,
    private readonly ledger: Ledger,
  ) {}

  async attach(
    targets: readonly Target[],
    { verb = 'Attach', choosePart = false, refresh = false }: AttachOptions = {},
  ): Promise<void> {
    const possible = await possibleVerb(verb);
    await this.#send(await gather(this.app, targets, refresh), possible, choosePart);
  }

  async attachDifference(sides: readonly [Side, Side]): Promise<void> {
    const { drafter, runJob } = this.app;
    const verb = await possibleVerb('Attach');
    const draft = async ({ server, content, item }: Side): Promise<Draft> => {
      assertNotBlocked(server);
      if (server.session.connection) await server.lists.known(content.ref.uri, { interactive: true });
      return drafter.draft({ server: server.session.server, catalog: server.lists.catalog, content }, item);
    };
    const drafts = await whileShowingProgress('Scanning', () => Promise.all(sides.map(draft)));
    await settleAudience(
      drafts.filter(({ isForUserOnly }) => isForUserOnly),
      verb,
    );
    const [before, after] = (await settleSecrets(drafts, verb)) as [Draft, Draft];
    await this.#send(
      [await whileShowingProgress('Comparing', (signal) => differenceOf(before, after, runJob, signal))],
      verb,
      false,
    );
  }

  async #send(offered: readonly Draft[], verb: Verb, choosePart: boolean): Promise<void> {
    const method = verb.toLowerCase();
    try {
      const drafts = await this.#review(verb === 'Copy' ? offered.map(withoutImage) : offered, verb, choosePart);
      const envelopes: Envelope[] = [];
      for (const draft of drafts) envelopes.push(await envelope(draft));
      await (verb === 'Copy' ? this.#copy(envelopes) : this.#toChat(envelopes));
      this.ledger.trace(drafts, { method, toChat: verb === 'Attach' });
    } catch (error) {
      this.ledger.trace(offered, { method, toChat: false, failure: toFailure(error).kind });
      throw error;
    }
  }

  async #review(offered: readonly Draft[], verb: Verb, choosePart: boolean): Promise<readonly Draft[]> {
    const budget = settings.get('attach.tokenBudget');
    const allowed = await settleAudience(offered, verb);
    const mustChoose = (await countTokens(allowed)) > budget || choosePart;
    return settleSecrets(mustChoose ? await pickPart(allowed, budget, this.app.runJob) : allowed, verb);
  }

  async #copy(envelopes: readonly Envelope[]): Promise<void> {
    await vscode.env.clipboard.writeText(joined(envelopes));
    flash('Copied with provenance');
  }

  async #toChat(envelopes: readonly Envelope[]): Promise<void> {
    const { snapshots } = this.ledger;
    const records = await this.ledger.enter(toChips(envelopes), 'user');
    await addChips(
      records.map(({ file }) => snapshots.pathOf(file)),
      records.flatMap(({ imageFile }) => (imageFile ? [snapshots.pathOf(imageFile)] : [])),
    );
  }
}
