import type { ValidatedContent } from '../content/validated-content';
import { Failure, isFailure } from '../base/failure';
import type { LineMatch, Pattern, RunJob } from '../base/jobs';
import { counted } from '../base/wording';
import type { Scope } from './scope';
import { type PlaceRead, ScopeWalk } from './scope-walk';

/** Of one item, and what one run adds before it pauses. */
const MOST_LINES = 2000;

export interface Found {
  readonly content: ValidatedContent;
  /** The index of the item in which the lines are. */
  readonly item: number;
  /** That item's text form. */
  readonly text: string;
  readonly lines: readonly LineMatch[];
}

/** A search for text or an expression through the bodies of resources. Its fields fill while `run` is under way. */
export class ContentSearch {
  readonly found: Found[] = [];
  readonly walk: ScopeWalk;
  lineCount = 0;

  constructor(
    readonly scope: Scope,
    readonly pattern: Pattern,
    private readonly runJob: RunJob,
  ) {
    this.walk = new ScopeWalk(scope, runJob);
  }

  /** Called again, it goes on where it paused. */
  async run(signal: AbortSignal, onProgress: () => void): Promise<void> {
    const pauseAt = this.lineCount + MOST_LINES;
    await this.walk.run(async (_place, read) => this.#search(await read(), pauseAt, signal), signal, onProgress);
  }

  async #search({ content, texts, failures }: PlaceRead, pauseAt: number, signal: AbortSignal): Promise<Failure[]> {
    const found: Found[] = [];
    const missed = [...failures];
    let room = MOST_LINES;
    for (const { item, form, spans } of texts) {
      const { text } = form;
      const all = await this.#linesOf(text, room + 1, signal);
      const isChosen = (line: LineMatch): boolean =>
        spans?.some(({ start, end }) => line.start >= start && line.end <= end) ?? true;
      const lines = all.slice(0, room).filter(isChosen);
      if (lines.length > 0) found.push({ content, item, text, lines });
      if (all.length > room) {
        missed.push(new Failure('too-large', `Only its first ${counted(MOST_LINES, 'matching line')} count.`));
        break;
      }
      room -= lines.length;
    }
    this.found.push(...found);
    for (const { lines } of found) this.lineCount += lines.length;
    if (this.lineCount >= pauseAt) this.walk.stop(`The search paused after ${counted(this.lineCount, 'line')}.`);
    return missed;
  }

  async #linesOf(text: string, limit: number, signal: AbortSignal): Promise<LineMatch[]> {
    try {
      return await this.runJob('findLines', { text, pattern: this.pattern, limit }, signal);
    } catch (error) {
      // An expression that is too slow for one text would keep the user waiting at each.
      if (isFailure(error, 'timeout')) this.walk.stop(error.message);
      throw error;
    }
  }
}
