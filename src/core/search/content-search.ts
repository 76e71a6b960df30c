import pLimit from 'p-limit';
import { textFormOf } from '../content/text-form';
import type { ValidatedContent } from '../content/validated-content';
import { Failure, isFailure, toFailure } from '../model/failure';
import type { LineMatch, Pattern, RunJob } from '../model/jobs';
import type { ResourceRef } from '../model/resource';
import { counted, formatBytes } from '../model/wording';

export const SEARCH_CAPS = { reads: 1000, bytes: 100 << 20, lines: 2000, readsAtOnce: 4 };

export interface Found {
  readonly content: ValidatedContent;
  /** The index of the item in which the lines are. */
  readonly item: number;
  /** That item's text form. */
  readonly text: string;
  readonly lines: readonly LineMatch[];
}

/** A search through the bodies of resources. Its fields fill while `run` is under way. */
export class ContentSearch {
  readonly found: Found[] = [];
  readonly skipped: { readonly ref: ResourceRef; readonly failure: Failure }[] = [];
  done = 0;
  lineCount = 0;
  /** Why it ended before the last resource. */
  stoppedBy: string | undefined;
  #bytes = 0;

  constructor(
    readonly refs: readonly ResourceRef[],
    readonly pattern: Pattern,
  ) {}

  /** `read` must not put a server's questions to the user. */
  async run(
    { read, runJob }: { read: (ref: ResourceRef) => Promise<ValidatedContent>; runJob: RunJob },
    signal: AbortSignal,
    onProgress: () => void,
  ): Promise<void> {
    const searchOne = async (ref: ResourceRef): Promise<void> => {
      try {
        await this.#search(await read(ref), runJob, signal);
      } catch (error) {
        if (signal.aborted) return;
        const failure = toFailure(error);
        this.skipped.push({ ref, failure });
        // The user declined an approval, or disconnected the server.
        if (failure.kind === 'cancelled') this.stoppedBy ??= failure.message;
      }
      this.done++;
      onProgress();
    };
    const refs = this.refs.slice(0, SEARCH_CAPS.reads);
    await pLimit(SEARCH_CAPS.readsAtOnce).map(refs, async (ref) => {
      if (!signal.aborted && this.stoppedBy === undefined) await searchOne(ref);
    });
    if (signal.aborted) this.stoppedBy = 'Cancelled.';
    if (refs.length < this.refs.length) this.#stopAt(counted(refs.length, 'read'));
  }

  async #search(content: ValidatedContent, runJob: RunJob, signal: AbortSignal): Promise<void> {
    for (const [item, each] of content.items.entries()) {
      if (this.stoppedBy) break;
      const form = await textFormOf(each, runJob, signal).catch(toFailure);
      signal.throwIfAborted();
      if (!form || isFailure(form)) {
        // A picture has no text to miss, but a document that could not be read has.
        const undecoded = each.findings.find(({ code }) => code === 'invalid-encoding');
        const failure = form ?? (undecoded && new Failure('invalid-encoding', undecoded.message));
        if (failure) this.skipped.push({ ref: content.ref, failure });
        continue;
      }
      const { text } = form;
      this.#bytes += form.size;
      try {
        const input = { text, pattern: this.pattern, limit: SEARCH_CAPS.lines };
        const lines = (await runJob('findLines', input, signal)).slice(0, SEARCH_CAPS.lines - this.lineCount);
        if (lines.length > 0) this.found.push({ content, item, text, lines });
        this.lineCount += lines.length;
      } catch (error) {
        if (isFailure(error, 'timeout')) this.stoppedBy ??= error.message;
        throw error;
      }
      if (this.lineCount === SEARCH_CAPS.lines) this.#stopAt(counted(this.lineCount, 'line'));
    }
    this.#bytes += content.items.reduce((sum, { kind, size }) => sum + (kind === 'text' ? 0 : size), 0);
    if (this.#bytes >= SEARCH_CAPS.bytes && this.done + 1 < this.refs.length)
      this.#stopAt(formatBytes(SEARCH_CAPS.bytes));
  }

  #stopAt(cap: string): void {
    this.stoppedBy ??= `Stopped at the cap of ${cap}. Narrow the search.`;
  }
}
