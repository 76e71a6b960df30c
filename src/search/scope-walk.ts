import { giveWay } from '../base/slices';
import { sectionNamed } from '../content/selection';
import { type ContentItem, failedVerification, type TextItem } from '../content/item';
import { titleOf } from '../content/naming';
import { EMPTY_PAGE, textFormOf } from '../content/text-form';
import type { ValidatedContent } from '../content/validated-content';
import { Failure, isFailure, toFailure } from '../base/failure';
import type { RunJob } from '../base/jobs';
import type { Span } from '../base/span';
import { counted, formatBytes, formatNumber } from '../base/wording';
import { batchConnector } from '../servers/server';
import type { NotSearched, Searchable, Scope } from './scope';

/** How far one run goes. The next goes on from there. */
export const RUN_CAPS = { resources: 10_000, bytes: 100 << 20 };
export const READS_AT_ONCE = 4;
const BACKLOG_BYTES = 8 << 20;
const MEDIA_TYPE = /^(?:image\/(?!svg)|audio\/|video\/(?!mp2t))/i;

export interface ItemText {
  /** The index of the item whose text form this is. */
  readonly item: number;
  readonly form: TextItem;
  /** The resource's sections. */
  readonly spans: readonly Span[] | undefined;
}

export interface ResourceTexts {
  readonly content: ValidatedContent;
  readonly texts: readonly ItemText[];
  /** Why an item is not among the texts. */
  readonly failures: readonly Failure[];
}

/** Searches one resource. It fails where none of it could be searched, and else gives the reasons for what could not. */
type Visit = (resource: Searchable, read: () => Promise<ResourceTexts>) => Promise<readonly Failure[]>;

export function titleOfSearchable({ server, uri }: Searchable): string {
  return server.session.mask(titleOf(uri, server.lists.catalog.resources.find(uri)));
}

async function textOf(item: ContentItem, runJob: RunJob, signal: AbortSignal): Promise<TextItem> {
  const mismatch = failedVerification(item);
  if (mismatch) throw new Failure('denied', mismatch.message);
  const form = await textFormOf(item, runJob, signal);
  if (!form) {
    const undecoded = item.findings.find(({ code }) => code === 'invalid-encoding');
    throw new Failure('invalid-encoding', undecoded?.message ?? `It is ${item.mimeType}, which has no text.`);
  }
  if (form.pages?.every(({ start, end }) => form.text.slice(start, end) === EMPTY_PAGE)) {
    throw new Failure('invalid-encoding', 'Its pages hold no text. They may be scans.');
  }
  return form;
}

/** Never puts a server's question to the user. */
export async function readTexts(
  resource: Searchable,
  runJob: RunJob,
  signal: AbortSignal,
  isUnseen = false,
): Promise<ResourceTexts> {
  const content = await resource.server.reader.read(resource.uri, {
    interactive: true,
    signal,
    isUnseen,
    mayRunLookup: false,
  });
  return textsOf(resource, content, runJob, signal);
}

/** Fails where the resource has no text at all. */
export async function textsOf(
  resource: Searchable,
  content: ValidatedContent,
  runJob: RunJob,
  signal: AbortSignal,
): Promise<ResourceTexts> {
  const texts: ItemText[] = [];
  const failures: Failure[] = [];
  for (const [item, each] of (resource.sections ? content.items.slice(0, 1) : content.items).entries()) {
    const form = await textOf(each, runJob, signal).catch(toFailure);
    signal.throwIfAborted();
    if (isFailure(form)) {
      failures.push(form);
      continue;
    }
    const outline = resource.sections ? await runJob('markdownSections', { text: form.text }, signal) : [];
    texts.push({ item, form, spans: resource.sections?.map((name) => sectionNamed(outline, name)) });
  }
  if (failures[0] && texts.length === 0) throw failures[0];
  return { content, texts, failures };
}

/** What has been read and waits to be searched. Reading runs ahead, so that the server and the worker both have work. */
class Backlog {
  readonly #sizes = new Map<Searchable, number>();
  #bytes = 0;

  constructor(private readonly most: number) {}

  get hasRoom(): boolean {
    return this.#sizes.size <= this.most && this.#bytes <= BACKLOG_BYTES;
  }

  add(resource: Searchable, { content, texts }: ResourceTexts): void {
    // The text of a packed document can be far longer than its bytes.
    const size = texts.reduce((sum, { form }) => sum + form.text.length, content.size);
    this.#sizes.set(resource, size);
    this.#bytes += size;
  }

  delete(resource: Searchable): void {
    this.#bytes -= this.#sizes.get(resource) ?? 0;
    this.#sizes.delete(resource);
  }
}

/** Takes a search through its scope, a few resources at a time, and keeps account of what was not searched. */
export class ScopeWalk {
  readonly #notSearched: NotSearched[];
  /** Those that a cancellation interrupted. */
  readonly #interrupted: Searchable[] = [];
  #next = 0;
  #stoppedBy: string | undefined;
  searched = 0;

  /** `mostAhead` is how many resources may wait to be searched. They are all searched before a pause. */
  constructor(
    private readonly scope: Scope,
    private readonly runJob: RunJob,
    private readonly mostAhead: number,
  ) {
    this.#notSearched = [...scope.notSearched];
  }

  /** How many resources no run has reached. */
  get remaining(): number {
    return this.scope.resources.length - this.#next + this.#interrupted.length;
  }

  /** `Searched 40 of 247 resources` */
  get summary(): string {
    const total = this.scope.resources.length;
    return `Searched ${this.searched === total ? '' : `${formatNumber(this.searched)} of `}${counted(total, 'resource')}`;
  }

  get notSearched(): readonly NotSearched[] {
    const first = this.#interrupted[0] ?? this.scope.resources[this.#next];
    if (!first || this.#stoppedBy === undefined) return this.#notSearched;
    const others = this.remaining > 1 ? ` and the ${formatNumber(this.remaining - 1)} after it` : '';
    return [
      { title: titleOfSearchable(first) + others, failure: new Failure('too-large', this.#stoppedBy) },
      ...this.#notSearched,
    ];
  }

  /** Ends this run after the visits that are under way. */
  #stop(reason: string): void {
    this.#stoppedBy ??= reason;
  }

  /** Goes on where the last run ended. A cancellation only ends it. */
  async run(visit: Visit, signal: AbortSignal, onProgress: () => void): Promise<void> {
    const connect = batchConnector();
    const backlog = new Backlog(this.mostAhead);
    const visits: Promise<void>[] = [];
    let bytes = 0;
    /** Calls `goOn` when the next resource may be read. */
    const begin = async (resource: Searchable, goOn: () => void): Promise<void> => {
      const read = async (): Promise<ResourceTexts> => {
        const result = await this.#read(resource, signal);
        bytes += result.content.size;
        if (bytes >= RUN_CAPS.bytes) this.#stop(`The search paused after ${formatBytes(RUN_CAPS.bytes)}.`);
        backlog.add(resource, result);
        if (backlog.hasRoom) goOn();
        return result;
      };
      try {
        await connect(resource.server, { interactive: true, signal });
        this.#noteSearched(resource, await visit(resource, read));
      } catch (error) {
        this.#noteFailed(resource, toFailure(error), signal);
      }
      backlog.delete(resource);
      goOn();
      onProgress();
    };
    const readInTurn = async (): Promise<void> => {
      while (!signal.aborted && this.#stoppedBy === undefined) {
        const resource = this.#interrupted.shift() ?? this.#nextResource();
        if (!resource) return;
        if (visits.length + 1 === RUN_CAPS.resources)
          this.#stop(`The search paused after ${counted(RUN_CAPS.resources, 'resource')}.`);
        await new Promise<void>((goOn) => visits.push(begin(resource, goOn)));
        await giveWay();
      }
    };
    this.#stoppedBy = undefined;
    await Promise.all(Array.from({ length: READS_AT_ONCE }, readInTurn));
    await Promise.all(visits);
    if (signal.aborted) this.#stop('The search was stopped.');
  }

  #nextResource(): Searchable | undefined {
    return this.remaining > 0 ? this.scope.resources[this.#next++] : undefined;
  }

  #read(resource: Searchable, signal: AbortSignal): Promise<ResourceTexts> {
    const listedType = resource.server.lists.catalog.resources.find(resource.uri)?.mimeType ?? '';
    if (MEDIA_TYPE.test(listedType))
      throw new Failure('invalid-encoding', 'Pictures, sounds and films are not searched.');
    return readTexts(resource, this.runJob, signal, true);
  }

  #noteSearched(resource: Searchable, missed: readonly Failure[]): void {
    for (const failure of missed)
      this.#notSearched.push({ title: `A part of ${titleOfSearchable(resource)}`, failure });
    this.searched++;
  }

  #noteFailed(resource: Searchable, failure: Failure, signal: AbortSignal): void {
    if (!signal.aborted && failure.kind !== 'cancelled') {
      this.#notSearched.push({ title: titleOfSearchable(resource), failure });
      return;
    }
    // The user pressed Cancel, declined an approval, or disconnected the server.
    this.#interrupted.push(resource);
    this.#stop('The search was stopped.');
  }
}
