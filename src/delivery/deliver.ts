import { type Doubt, type Draft, withoutImage } from './draft';
import { type Envelope, envelope } from './envelope';
import { chosenSecrets, countTokens, tokensOf } from '../content/excerpts';
import { firstWithin } from './fitting';
import { nextPart } from './paging';
import { withSharedSecrets } from './redaction';
import { Failure, toFailure } from '../base/failure';
import type { ResourceRef } from '../base/resource';
import { isBlocked, keptFromModels } from '../servers/access';
import type { Registry } from '../servers/registry';
import type { TraceEvent } from '../servers/trace/trace';
import type { Settings } from '../config/settings';
import { refOf, type Target, titleOfTarget } from '../servers/target';
import type { Destination, LeftOut, Outcome, Reviewer } from './destination';
import type { Gatherer } from './gather';

/** In the order in which they are asked about. */
const WITHHELD: readonly (readonly [Doubt, string])[] = [
  ['user-only', 'The server marks it as meant for the user alone.'],
  ['unknown-audience', 'The server’s list is missing or partial, so it may be meant for the user alone.'],
  ['unscanned', 'The scan for secrets ran out of time.'],
  ['described', 'It has no text, and is no image that can go there.'],
];

/** What the user chose: resources to read, or drafts that were made of some. */
export interface Request {
  readonly targets?: readonly Target[] | undefined;
  readonly drafts?: readonly Draft[];
  /** What was chosen too, and is already known to be missing. */
  readonly leftOut?: readonly LeftOut[];
  /** The set that it is, whose name its chip gets. */
  readonly set?: { readonly key: string; readonly name: string } | undefined;
  /** Hears what was read, before any question. */
  readonly onRead?: (drafts: readonly Draft[], leftOut: readonly LeftOut[]) => void;
  readonly refresh?: boolean | undefined;
  /** Ask which part, even within the budget. */
  readonly choosePart?: boolean | undefined;
  /** The best come first, and as many of them as fit in the budget are taken. */
  readonly isRanked?: boolean | undefined;
  /** Where to go on, for a destination that gets parts. */
  readonly cursor?: string | undefined;
  /** Makes other drafts of all the chosen ones, once their secrets are settled. With one withheld, nothing is sent. */
  readonly combine?: (drafts: readonly Draft[], signal: AbortSignal) => Promise<readonly Draft[]>;
}

async function settleDoubts(
  offered: readonly Draft[],
  { reviewer }: Destination<unknown>,
  mayLeaveOut: boolean,
  leftOut: LeftOut[],
): Promise<readonly Draft[]> {
  let drafts = offered;
  for (const [doubt, reason] of WITHHELD) {
    const doubted = drafts.filter(({ doubts }) => doubts.includes(doubt));
    if (doubted.length === 0) continue;
    const rest = drafts.filter(({ doubts }) => !doubts.includes(doubt));
    if (reviewer) {
      if ((await reviewer.doubt(doubt, doubted, mayLeaveOut && rest.length > 0)) === 'rest') drafts = rest;
    } else if (doubt !== 'described') {
      // A description hides nothing, and tells an agent more than a refusal does.
      leftOut.push(...doubted.map(({ title }) => ({ title, failure: new Failure('denied', reason) })));
      drafts = rest;
    }
  }
  return drafts;
}

async function settleSecrets(drafts: readonly Draft[], reviewer: Reviewer | undefined): Promise<readonly Draft[]> {
  const found = drafts.flatMap((draft) => chosenSecrets(draft).map((secret) => ({ draft, secret })));
  const answer = reviewer && found.length > 0 ? await reviewer.secrets(found) : 'redact';
  return drafts.map((draft) => ({ ...draft, shouldRedact: answer === 'redact' }));
}

/** The one way to a model. It applies blocked servers, audience, redaction, the budget and the label. */
export class Delivery {
  constructor(
    private readonly registry: Registry,
    private readonly settings: Settings,
    private readonly gatherer: Gatherer,
  ) {}

  async deliver<Result>(request: Request, destination: Destination<Result>): Promise<Outcome<Result>> {
    const { method, toChat } = destination;
    const leftOut = [...(request.leftOut ?? [])];
    const offered = await this.#draft(request, destination, leftOut);
    request.onRead?.(offered, [...leftOut]);
    try {
      const { drafts, cursor } = await this.#review(offered, request, destination, leftOut);
      // A server may have been blocked while a question was open.
      const allowed = drafts.filter(({ ref, title }) => this.#admits(ref, title, method, leftOut));
      if (allowed.length === 0) {
        this.#trace(offered, { method, toChat: false, failure: 'denied' });
        return { sent: undefined, leftOut };
      }
      const envelopes: Envelope[] = [];
      for (const draft of allowed) envelopes.push(await envelope(draft, destination.alterations));
      const sent = await destination.send(envelopes);
      this.#trace(allowed, { method, toChat });
      return { sent, leftOut, cursor };
    } catch (error) {
      this.#trace(offered, { method, toChat: false, failure: toFailure(error).kind });
      throw error;
    }
  }

  /** A blocked server is not even read. */
  async #draft(request: Request, destination: Destination<unknown>, leftOut: LeftOut[]): Promise<Draft[]> {
    const { method, reviewer, takesImages } = destination;
    const targets = request.targets?.filter((each) => this.#admits(refOf(each), titleOfTarget(each), method, leftOut));
    const given = request.drafts?.filter(({ ref, title }) => this.#admits(ref, title, method, leftOut));
    return destination.progress('Reading', async (signal, report) => {
      const options = { refresh: request.refresh, mayAsk: reviewer !== undefined, signal, report };
      const gathered = await this.gatherer.gather(targets ?? [], options);
      leftOut.push(...gathered.leftOut);
      const drafts = [...(given ?? []), ...gathered.drafts];
      const servers = new Set(drafts.map(({ ref }) => ref.server));
      const known = [...servers].flatMap((key) => this.registry.get(key)?.session.secrets ?? []);
      return withSharedSecrets(takesImages ? drafts : drafts.map(withoutImage), known, signal);
    });
  }

  async #review(
    offered: readonly Draft[],
    { combine, choosePart, isRanked, cursor }: Request,
    destination: Destination<unknown>,
    leftOut: LeftOut[],
  ): Promise<{ drafts: readonly Draft[]; cursor?: string | undefined }> {
    const { reviewer } = destination;
    let drafts = await settleDoubts(offered, destination, !combine, leftOut);
    if (drafts.length === 0 || (combine && leftOut.length > 0)) return { drafts: [] };
    if (combine) {
      const settled = await settleSecrets(drafts, reviewer);
      drafts = await destination.progress('Comparing', (signal) => combine(settled, signal));
    }
    const budget = await destination.budget(drafts);
    if (isRanked) drafts = await firstWithin(drafts, budget);
    const tokens = await countTokens(drafts);
    if (!reviewer) return nextPart(await settleSecrets(drafts, reviewer), cursor, budget);
    if (tokens > budget || choosePart) drafts = await reviewer.part(drafts, budget);
    drafts = await settleSecrets(drafts, reviewer);
    const room = await destination.makeRoom?.(drafts);
    if (room === undefined) return { drafts };
    const smaller = await reviewer.part(drafts, room);
    // It can lie outside the first part, and hold secrets that nobody agreed to send.
    return {
      drafts: smaller.every(({ shouldRedact }) => shouldRedact) ? smaller : await settleSecrets(smaller, reviewer),
    };
  }

  #admits({ server: key, uri }: ResourceRef, title: string, method: string, leftOut: LeftOut[]): boolean {
    const session = this.registry.get(key)?.session;
    if (session && !isBlocked(session.server, this.settings.blockedServers)) return true;
    session?.record({ method, uri, toChat: false, failure: 'denied' });
    const failure = session
      ? keptFromModels(session.server.name)
      : new Failure('not-found', 'Its server is no longer configured.');
    leftOut.push({ title, failure });
    return false;
  }

  #trace(drafts: readonly Draft[], event: TraceEvent): void {
    for (const draft of drafts) {
      const measures = { uri: draft.ref.uri, tokens: tokensOf([draft]), truncated: draft.spans !== undefined };
      this.registry.get(draft.ref.server)?.session.record({ ...measures, ...event });
    }
  }
}
