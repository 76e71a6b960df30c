import { unescape } from 'node:querystring';
import { giveWay } from '../../base/slices';
import { addressOf, type ListEntry, labelOf } from '../../base/resource';
import { fold } from './fold';

const SEARCHED_LENGTH = { name: 1000, address: 4000, description: 1000 };

/** Takes out credentials, also those that the server was started with. */
export type MaskUri = (uri: string) => string;

const nameOf = (name = ''): string => name.slice(0, SEARCHED_LENGTH.name);
const descriptionOf = ({ description = '' }: ListEntry): string => description.slice(0, SEARCHED_LENGTH.description);

function spellingsOf(whole: string): string {
  const address = whole.slice(0, SEARCHED_LENGTH.address);
  return address.includes('%') ? `${unescape(address)} ${address}` : address;
}

/** `label \t name address \n description`. Credentials are masked, so that a search cannot guess at them. */
function searchText(entry: ListEntry, maskUri: MaskUri): string {
  const address = spellingsOf(maskUri(addressOf(entry)));
  const name = entry.title === undefined ? '' : nameOf(entry.name);
  return fold(`${nameOf(labelOf(entry))}\t${name} ${address}\n${descriptionOf(entry)}`);
}

/** All the words of the entries' search texts, in no order. It takes a third of the time that those do. */
function pooledText(entries: readonly ListEntry[]): string {
  const fields: ((entry: ListEntry) => string)[] = [
    ({ name }) => nameOf(name),
    ({ title }) => nameOf(title),
    (entry) => spellingsOf(addressOf(entry)),
    descriptionOf,
  ];
  return fold(fields.map((fieldOf) => entries.map(fieldOf).join(' ')).join(' '));
}

const BLOCK_ENTRIES = 500;

/** Neighbouring entries of a list, all of which one look can rule out. */
class IndexBlock {
  readonly #pooled: string;
  #texts: readonly string[] | undefined;

  constructor(
    readonly entries: readonly ListEntry[],
    private readonly maskUri: MaskUri,
  ) {
    this.#pooled = pooledText(entries);
  }

  /** One for each entry. */
  get texts(): readonly string[] {
    return (this.#texts ??= this.entries.map((entry) => searchText(entry, this.maskUri)));
  }

  mayHold(pieces: readonly string[]): boolean {
    return pieces.every((piece) => this.#pooled.includes(piece));
  }
}

const prepared = new WeakMap<readonly ListEntry[], { readonly blocks: IndexBlock[]; reached: number }>();

/** The blocks of a growing list. They are kept for as long as the list is. */
export async function blocksOf(
  entries: readonly ListEntry[],
  maskUri: MaskUri,
  signal?: AbortSignal,
): Promise<readonly IndexBlock[]> {
  const known = prepared.get(entries) ?? { blocks: [], reached: 0 };
  prepared.set(entries, known);
  for (const end = entries.length; known.reached < end;) {
    const block = new IndexBlock(entries.slice(known.reached, known.reached + BLOCK_ENTRIES), maskUri);
    known.blocks.push(block);
    known.reached += block.entries.length;
    await giveWay(signal);
  }
  return known.blocks;
}

// How well the words of a query fit an entry's search text: the lower the better, undefined for not at all.

const WORD_START = /[\s/._:-]/;

/** Each word costs least at the start of the label, then elsewhere in it, then in the name, URI or description. */
export function exactCost(text: string, words: readonly string[]): number | undefined {
  let cost = 0;
  for (const word of words) {
    const at = text.indexOf(word);
    if (at < 0) return undefined;
    if (at > 0) cost += fieldCost(text, at) + (WORD_START.test(text.charAt(at - 1)) ? 1 : 3);
  }
  return cost * 1000 + text.indexOf('\t');
}

function fieldCost(text: string, at: number): number {
  if (at < text.indexOf('\t')) return 0;
  return at < text.indexOf('\n') ? 4 : 8;
}

/** How far apart the letters of each word lie. Descriptions are left out: a paragraph holds most letters. */
export function scatteredCost(text: string, words: readonly string[]): number | undefined {
  let cost = 0;
  for (const word of words) {
    let at = -1;
    for (let i = 0; i < word.length; i++) {
      const next = text.indexOf(word.charAt(i), at + 1);
      if (next < 0) return undefined;
      if (next > at + 1) cost += WORD_START.test(text.charAt(next - 1)) ? 1 : 3;
      at = next;
    }
    if (at > text.indexOf('\n')) return undefined;
    if (at > text.indexOf('\t')) cost += 5;
  }
  return cost * 1000 + text.indexOf('\t');
}
