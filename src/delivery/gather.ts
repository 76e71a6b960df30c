import pLimit from 'p-limit';
import { type Draft, type Drafter, knowsAudience } from './draft';
import { selected } from '../content/excerpts';
import { cancelled, Failure, toFailure } from '../base/failure';
import type { RunJob } from '../base/jobs';
import { counted, formatBytes, formatNumber } from '../base/wording';
import type { Server } from '../servers/server';
import { type Target, titleOfTarget } from '../servers/target';
import type { LeftOut } from './destination';

const MOST = { resources: 500, bytes: 256 << 20, readsAtOnce: 4 };

export interface GatherOptions {
  readonly refresh?: boolean | undefined;
  /** Whether a server's questions are put to the user. */
  readonly mayAsk: boolean;
  readonly signal: AbortSignal;
  readonly report?: (message: string) => void;
}

/** Lists, reads and drafts: the one way from chosen resources to drafts. A draft goes nowhere until it is delivered. */
export class Gatherer {
  constructor(
    private readonly drafter: Drafter,
    private readonly run: RunJob,
  ) {}

  /** One that fails is named, and does not cost the others. */
  async gather(targets: readonly Target[], options: GatherOptions): Promise<{ drafts: Draft[]; leftOut: LeftOut[] }> {
    if (targets.length > MOST.resources) {
      const count = counted(targets.length, 'resource');
      throw new Failure(
        'too-large',
        `That is ${count}, and ${MOST.resources} is the most for one action. Choose fewer.`,
      );
    }
    const { signal, report } = options;
    const prepared = new Map<Server, Promise<void>>();
    const leftOut: LeftOut[] = [];
    let done = 0;
    let bytes = 0;
    let stop: Failure | undefined;
    const gatherOne = async (target: Target): Promise<Draft[]> => {
      if (signal.aborted || stop) return [];
      const { server } = target;
      try {
        // Once for each server: one that does not start or list is not tried again for each resource.
        const preparing = prepared.get(server) ?? this.#prepare(server, targets, signal);
        prepared.set(server, preparing);
        await preparing;
        const drafts = await this.#draftsOf(target, options);
        for (const { text, image } of drafts) bytes += image?.size ?? text.length;
        if (bytes > MOST.bytes)
          stop = new Failure('too-large', `That is more than ${formatBytes(MOST.bytes)}. Choose fewer resources.`);
        return drafts;
      } catch (error) {
        const failure = toFailure(error);
        if (failure.kind === 'cancelled') stop = failure;
        leftOut.push({ title: titleOfTarget(target), failure, target });
        return [];
      } finally {
        report?.(`${formatNumber(++done)} of ${formatNumber(targets.length)}`);
      }
    };
    const drafts = await pLimit(MOST.readsAtOnce).map(targets, gatherOne);
    if (signal.aborted) throw cancelled();
    if (stop) throw stop;
    return { drafts: drafts.flat(), leftOut };
  }

  /** Fails where the resource does. */
  async draftsOf(target: Target, options: GatherOptions): Promise<Draft[]> {
    await this.#prepare(target.server, [target], options.signal);
    return this.#draftsOf(target, options);
  }

  /** Only the lists say whether a resource is for the user alone. Content in hand is no reason to start a server. */
  async #prepare(server: Server, targets: readonly Target[], signal: AbortSignal): Promise<void> {
    const own = targets.filter((target) => target.server === server);
    if (own.every(({ content }) => content) && server.session.state === 'stopped') return;
    const intent = { interactive: true, signal };
    if (own.some(({ content }) => !content)) await server.session.connect(intent);
    const isKnown = ({ uri, content }: Target): boolean =>
      content?.origin.entry !== undefined || knowsAudience(server.lists.catalog, uri);
    if (!own.every(isKnown)) await server.lists.loadQuietly(intent);
  }

  async #draftsOf(target: Target, { refresh, mayAsk, signal }: GatherOptions): Promise<Draft[]> {
    const { server, uri } = target;
    const ask = mayAsk ? server.ask : undefined;
    const content = target.content ?? (await server.reader.read(uri, { interactive: true, ask, refresh, signal }));
    if (content.items.every(({ kind }) => kind === 'invalid')) {
      throw new Failure('invalid-encoding', (content.items[0] ?? content).findings[0]?.message ?? '');
    }
    const source = { server: server.session.server, catalog: server.lists.catalog, content };
    const isPart = target.item !== undefined || (target.spans ?? target.sections ?? target.lines) !== undefined;
    const item = isPart ? content.items[target.item ?? 0] : undefined;
    if (!item) return this.drafter.draftAll(source, signal);
    return [await selected(await this.drafter.draft(source, item, signal), target, this.run)];
  }
}
