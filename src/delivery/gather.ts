import pLimit from 'p-limit';
import { cancelled, Failure, toFailure } from '../base/failure';
import { getOrMake } from '../base/groups';
import { counted, formatBytes, formatNumber } from '../base/wording';
import type { ValidatedContent } from '../content/validated-content';
import type { Registry } from '../servers/registry';
import type { Server } from '../servers/server';
import type { UriSecrets } from '../servers/stored-ref';
import { type Target, titleOfTarget } from '../servers/target';
import { type Excerpt, selected, whole } from './excerpt';
import { type ContentTools, imageOf, knowsAudience, prepare, type PreparedItem } from './prepared-item';
import type { LeftOut } from './request';

export const MOST_RESOURCES = 500;
const MOST = { bytes: 256 << 20, readsAtOnce: 4 };

/** What it takes to find a stored resource, and to read it again. */
export interface ReadingParts extends ContentTools {
  readonly registry: Registry;
  readonly uriSecrets: UriSecrets;
  readonly gatherer: Gatherer;
}

export interface GatherOptions {
  readonly refresh?: boolean | undefined;
  /** Whether a server's questions are put to the user. */
  readonly mayAsk: boolean;
  readonly signal: AbortSignal;
  readonly report?: (message: string) => void;
}

export function refuseTooMany({ length }: readonly Target[]): void {
  if (length <= MOST_RESOURCES) return;
  const message = `That is ${counted(length, 'resource')}, and ${MOST_RESOURCES} is the most for one action. Choose fewer.`;
  throw new Failure('too-large', message);
}

/** The work of one action. However many of its targets share them, a server is started, a resource read and an item prepared once. */
class Gathering {
  readonly #servers = new Map<Server, Promise<void>>();
  readonly #contents = new Map<string, Promise<ValidatedContent>>();
  readonly #items = new Map<object, Promise<PreparedItem>>();
  bytes = 0;

  constructor(
    private readonly targets: readonly Target[],
    private readonly options: GatherOptions,
    private readonly tools: ContentTools,
  ) {}

  async excerptsOf(target: Target): Promise<Excerpt[]> {
    const { server } = target;
    await getOrMake(this.#servers, server, () => this.#start(server));
    const content = target.content ?? (await this.#read(target));
    if (content.items.every(({ kind }) => kind === 'invalid')) {
      throw new Failure('invalid-encoding', (content.items[0] ?? content).findings[0]?.message ?? '');
    }
    const isPart = target.item !== undefined || target.selection !== undefined;
    const chosen = isPart ? content.items[target.item ?? 0] : undefined;
    const served = { server: server.session.server, catalog: server.lists.catalog, content };
    const excerpts: Excerpt[] = [];
    for (const each of chosen ? [chosen] : content.items) {
      const item = await getOrMake(this.#items, each, async () => {
        const prepared = await prepare(this.tools, served, each, this.options.signal);
        this.bytes += imageOf(prepared)?.size ?? prepared.text.length;
        return prepared;
      });
      const noted = target.note === undefined ? item : { ...item, note: target.note };
      excerpts.push(chosen ? await selected(noted, target.selection, this.tools.runJob) : whole(noted));
    }
    return excerpts;
  }

  /** Only the lists say whether a resource is for the user alone. Content in hand is no reason to start a server. */
  async #start(server: Server): Promise<void> {
    const own = this.targets.filter((target) => target.server === server);
    if (own.every(({ content }) => content) && server.session.state === 'stopped') return;
    const intent = { interactive: true, signal: this.options.signal };
    if (own.some(({ content }) => !content)) await server.session.connect(intent);
    const isKnown = ({ uri, content }: Target): boolean =>
      content?.origin.entry !== undefined || knowsAudience(server.lists.catalog, uri);
    if (!own.every(isKnown)) await server.lists.loadQuietly(intent);
  }

  #read({ server, uri, mayRunLookup }: Target): Promise<ValidatedContent> {
    const { refresh, mayAsk, signal } = this.options;
    const options = { interactive: true, ask: mayAsk ? server.ask : undefined, refresh, signal, mayRunLookup };
    return getOrMake(this.#contents, `${server.key}\n${uri}`, () => server.reader.read(uri, options));
  }
}

/** Lists, reads and prepares: the one way from chosen resources to excerpts. An excerpt goes nowhere until it is delivered. */
export class Gatherer {
  constructor(private readonly tools: ContentTools) {}

  /** One that fails is named, and does not cost the others. */
  async gather(
    targets: readonly Target[],
    options: GatherOptions,
  ): Promise<{ excerpts: Excerpt[]; leftOut: LeftOut[] }> {
    refuseTooMany(targets);
    const { signal, report } = options;
    const gathering = new Gathering(targets, options, this.tools);
    const leftOut: LeftOut[] = [];
    let done = 0;
    let cancellation: Failure | undefined;
    const gatherOne = async (target: Target): Promise<Excerpt[]> => {
      if (signal.aborted || cancellation || gathering.bytes > MOST.bytes) return [];
      try {
        return await gathering.excerptsOf(target);
      } catch (error) {
        const failure = toFailure(error);
        if (failure.kind === 'cancelled') cancellation = failure;
        leftOut.push({ title: titleOfTarget(target), failure, target });
        return [];
      } finally {
        report?.(`${formatNumber(++done)} of ${formatNumber(targets.length)}`);
      }
    };
    const excerpts = await pLimit(MOST.readsAtOnce).map(targets, gatherOne);
    if (signal.aborted || cancellation) throw cancellation ?? cancelled();
    if (gathering.bytes > MOST.bytes) {
      throw new Failure('too-large', `That is more than ${formatBytes(MOST.bytes)}. Choose fewer resources.`);
    }
    return { excerpts: excerpts.flat(), leftOut };
  }

  /** Fails where the resource does. */
  excerptsOf(target: Target, options: GatherOptions): Promise<Excerpt[]> {
    return new Gathering([target], options, this.tools).excerptsOf(target);
  }
}
