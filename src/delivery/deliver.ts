import { Failure, toFailure } from '../base/failure';
import { getOrMake } from '../base/groups';
import type { ResourceRef } from '../base/resource';
import type { Settings } from '../config/settings';
import { isBlocked, keptFromModels } from '../servers/access';
import type { Registry } from '../servers/registry';
import { refOf, titleOfTarget } from '../servers/target';
import type { TraceEvent } from '../base/trace-event';
import type { Alteration } from './changes';
import { inChunks, type Label } from './chunks';
import type { Destination, Outcome } from './destination';
import { byExcerpt, type Envelope, envelope } from './envelope';
import { type Excerpt, isWhole, tokensOf } from './excerpt';
import { type Gatherer, refuseTooMany } from './gather';
import { withoutImage } from './prepared-item';
import { withSharedSecrets } from './redaction';
import type { ExcerptRequest, LeftOut, Request, ResourceRequest } from './request';
import { decideAlone, decideWithUser, type Offer } from './review';

/** One delivery under way. */
interface Run<Result> {
  readonly destination: Destination<Result>;
  readonly leftOut: LeftOut[];
}

/** An envelope that was made to be measured is the one that goes out. */
function labelling(shouldRedact: boolean, alterations: readonly Alteration[]): Label {
  const made = new WeakMap<Excerpt, Promise<Envelope>>();
  return (excerpt) => getOrMake(made, excerpt, () => envelope(excerpt, { shouldRedact, alterations }));
}

/** The one way to a model. It applies blocked servers, audience, redaction, the budget, chunks and the label. */
export class Delivery {
  constructor(
    private readonly registry: Registry,
    private readonly settings: Settings,
    private readonly gatherer: Gatherer,
  ) {}

  async deliver<Result>(request: Request, destination: Destination<Result>): Promise<Outcome<Result>> {
    const run: Run<Result> = { destination, leftOut: [] };
    const { method, reviewer, alterations = [], chunkBytes = Infinity } = destination;
    const [redacting, verbatim] = [labelling(true, alterations), labelling(false, alterations)];
    const offer = await ('targets' in request ? this.#read(request, run) : this.#take(request, run));
    if (offer.excerpts.length === 0) return { sent: undefined, envelopes: [], leftOut: run.leftOut };
    try {
      const { excerpts, shouldRedact, withheld, cursor } = await (reviewer
        ? decideWithUser(offer, destination, reviewer)
        : decideAlone(offer, destination, redacting));
      run.leftOut.push(...withheld);
      if (excerpts.length === 0) this.#trace(offer.excerpts, { method, toChat: false, failure: 'denied' });
      const label = shouldRedact ? redacting : verbatim;
      const envelopes: Envelope[] = [];
      for (const excerpt of excerpts) {
        for (const chunk of await inChunks(excerpt, chunkBytes, label)) {
          envelopes.push({ ...(await label(chunk)), excerpt });
        }
      }
      return { ...(await this.#send(envelopes, run)), cursor };
    } catch (error) {
      this.#trace(offer.excerpts, { method, toChat: false, failure: toFailure(error).kind });
      throw error;
    }
  }

  /** A blocked server is not even read. */
  async #read(request: ResourceRequest, run: Run<unknown>): Promise<Offer> {
    const { refresh, group, fit } = request;
    const { reviewer, progress } = run.destination;
    refuseTooMany(request.targets);
    run.leftOut.push(...(request.leftOut ?? []));
    const targets = request.targets.filter((each) =>
      this.#admits({ ref: refOf(each), title: titleOfTarget(each) }, run),
    );
    const excerpts = await progress('Reading', async (signal, report) => {
      const gathered = await this.gatherer.gather(targets, { refresh, mayAsk: !!reviewer, signal, report });
      run.leftOut.push(...gathered.leftOut);
      return this.#suited(gathered.excerpts, run, signal);
    });
    group?.onRead(excerpts, [...run.leftOut]);
    return { excerpts, fit };
  }

  async #take({ excerpts, combine }: ExcerptRequest, run: Run<unknown>): Promise<Offer> {
    const admitted = excerpts.filter(({ item }) => this.#admits(item, run));
    if (combine && admitted.length < excerpts.length) return { excerpts: [] };
    const suited = await run.destination.progress('Reading', (signal) => this.#suited(admitted, run, signal));
    return { excerpts: suited, combine };
  }

  /** With every secret of the action flagged in all of them, and no image where none can go. */
  async #suited(excerpts: readonly Excerpt[], run: Run<unknown>, signal: AbortSignal): Promise<Excerpt[]> {
    const servers = new Set(excerpts.map(({ item }) => item.ref.server));
    const known = [...servers].flatMap((key) => this.registry.get(key)?.session.secrets ?? []);
    const flagged = await withSharedSecrets(excerpts, known, signal);
    return run.destination.takesImages
      ? flagged
      : flagged.map((excerpt) => ({ ...excerpt, item: withoutImage(excerpt.item) }));
  }

  /** A server may have been blocked while a question was open. */
  async #send<Result>(envelopes: readonly Envelope[], run: Run<Result>): Promise<Outcome<Result>> {
    const { destination, leftOut } = run;
    const groups = [...byExcerpt(envelopes)].filter(([{ item }]) => this.#admits(item, run));
    if (groups.length === 0) return { sent: undefined, envelopes: [], leftOut };
    const admitted = groups.flatMap(([, chunks]) => chunks);
    const sent = await destination.send(admitted, leftOut);
    const excerpts = groups.map(([excerpt]) => excerpt);
    this.#trace(excerpts, { method: destination.method, toChat: destination.toChat });
    return { sent, envelopes: admitted, leftOut };
  }

  #admits({ ref, title }: { ref: ResourceRef; title: string }, { destination, leftOut }: Run<unknown>): boolean {
    const session = this.registry.get(ref.server)?.session;
    if (session && !isBlocked(session.server, this.settings.blockedServers)) return true;
    session?.record({ method: destination.method, uri: ref.uri, toChat: false, failure: 'denied' });
    const failure = session
      ? keptFromModels(session.server.name)
      : new Failure('not-found', 'Its server is no longer configured.');
    leftOut.push({ title, failure });
    return false;
  }

  #trace(excerpts: readonly Excerpt[], event: TraceEvent): void {
    for (const excerpt of excerpts) {
      const { server, uri } = excerpt.item.ref;
      this.registry
        .get(server)
        ?.session.record({ uri, tokens: tokensOf([excerpt]), truncated: !isWhole(excerpt), ...event });
    }
  }
}
