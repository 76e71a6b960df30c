import { giveWay } from '../base/slices';
import type { Span } from '../base/span';
import { type FindStep, type Needle, occurrences } from './matches';
import type { Match } from './requests';

interface Stretch {
  readonly start: number;
  readonly matchesBefore: number;
}

const STRETCH_LENGTH = 32_768;

/** Finds literal text. It keeps a count for each stretch, not the matches, of which there may be millions. */
export class TextSearch {
  #counted?: Needle & { readonly stretches: Promise<Stretch[]>; readonly counting: AbortController };

  constructor(private readonly text: string) {}

  async find(step: FindStep): Promise<Match | null> {
    const stretches = await this.#stretches(step);
    const count = stretches.at(-1)?.matchesBefore ?? 0;
    const here = stretches.findLast(({ start }) => start <= step.from);
    if (count === 0 || !here) return null;

    const passed = here.matchesBefore + this.#matches(here.start, step).filter(({ start }) => start < step.from).length;
    const index = (passed + (step.backwards ? count - 1 : 0)) % count;
    const home = stretches.findLast(({ matchesBefore }) => matchesBefore <= index) ?? here;
    const match = this.#matches(home.start, step)[index - home.matchesBefore];
    return match ? { ...match, index, count } : null;
  }

  dispose(): void {
    this.#counted?.counting.abort();
  }

  #stretches(needle: Needle): Promise<Stretch[]> {
    if (this.#counted?.text !== needle.text || this.#counted.matchCase !== needle.matchCase) {
      this.#counted?.counting.abort();
      const counting = new AbortController();
      this.#counted = { ...needle, counting, stretches: this.#count(needle, counting.signal) };
    }
    return this.#counted.stretches;
  }

  async #count(needle: Needle, signal: AbortSignal): Promise<Stretch[]> {
    let next: Stretch = { start: 0, matchesBefore: 0 };
    const stretches = [next];
    while (next.start < this.text.length) {
      const matches = this.#matches(next.start, needle);
      next = {
        start: Math.max(next.start + STRETCH_LENGTH, matches.at(-1)?.end ?? 0),
        matchesBefore: next.matchesBefore + matches.length,
      };
      stretches.push(next);
      await giveWay(signal);
    }
    return stretches;
  }

  /** Those that start within the stretch. */
  #matches(from: number, needle: Needle): Span[] {
    const stretch = this.text.slice(from, from + STRETCH_LENGTH + needle.text.length - 1);
    return occurrences(stretch, needle).map(({ start, end }) => ({ start: from + start, end: from + end }));
  }
}
