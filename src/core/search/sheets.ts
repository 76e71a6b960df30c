import { giveWay } from '../async/slices';
import type { Entry } from '../model/resource';
import { pooledText, searchText } from './search-text';

const SHEET_ENTRIES = 500;

/** Neighbouring entries of a list, all of which one look can rule out. */
class Sheet {
  readonly #pooled: string;
  #texts: readonly string[] | undefined;

  constructor(readonly entries: readonly Entry[]) {
    this.#pooled = pooledText(entries);
  }

  /** One for each entry. */
  get texts(): readonly string[] {
    return (this.#texts ??= this.entries.map(searchText));
  }

  mayHold(pieces: readonly string[]): boolean {
    return pieces.every((piece) => this.#pooled.includes(piece));
  }
}

const prepared = new WeakMap<readonly Entry[], { readonly sheets: Sheet[]; reached: number }>();

/** The sheets of a growing list. They are kept for as long as the list is. */
export async function sheetsOf(entries: readonly Entry[], signal?: AbortSignal): Promise<readonly Sheet[]> {
  const known = prepared.get(entries) ?? { sheets: [], reached: 0 };
  prepared.set(entries, known);
  for (const end = entries.length; known.reached < end;) {
    const sheet = new Sheet(entries.slice(known.reached, known.reached + SHEET_ENTRIES));
    known.sheets.push(sheet);
    known.reached += sheet.entries.length;
    await giveWay(signal);
  }
  return known.sheets;
}
