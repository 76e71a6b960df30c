import type { ContentItem } from '../content/item';
import { BlockIndex } from './block-index';
import { blockCount, VIEW_LIMITS } from './view-limits';
import type { Answers, Body, Opening, Query } from './requests';
import { TextSearch } from './search';
import type { Separator } from './table';

const OPENING_BLOCKS = 3;

function bodyOf(item: ContentItem): Body {
  return item.kind === 'text'
    ? { kind: item.kind, format: item.format, language: item.language, length: item.text.length }
    : { kind: item.kind, dimensions: item.dimensions, length: item.bytes.length };
}

/** Answers the page's questions about the items of one read. */
export class Pager {
  readonly #indexes = new Map<string, BlockIndex>();
  readonly #searches = new Map<number, TextSearch>();
  readonly #lifetime = new AbortController();

  constructor(private readonly items: readonly ContentItem[]) {}

  opening(): Opening {
    const [first] = this.items;
    const length = first?.kind === 'text' ? Math.min(OPENING_BLOCKS, blockCount(first.text.length)) : 0;
    return {
      bodies: this.items.map(bodyOf),
      blocks: Array.from({ length }, (_, index) => this.#index(0).blockNow(index)),
    };
  }

  async answer(item: number, query: Query): Promise<Answers[keyof Answers]> {
    switch (query.ask) {
      case 'block':
        return this.#index(item, query.separator).block(query.index);
      case 'blockAt':
        return this.#index(item, query.separator).blockAt(query.offset);
      case 'lineStart':
        return this.#index(item).lineStart(query.line);
      case 'find':
        return this.#search(item).find(query);
      case 'text':
        if (this.#text(item).length > VIEW_LIMITS.wholeLength) throw new Error('The text is too large to send whole.');
        return this.#text(item);
      case 'bytes':
        return this.#bytes(item, query.start, Math.min(query.end, query.start + VIEW_LIMITS.bytesPerReply));
    }
  }

  dispose(): void {
    this.#lifetime.abort();
    for (const search of this.#searches.values()) search.dispose();
  }

  #text(item: number): string {
    const found = this.items[item];
    if (found?.kind !== 'text') throw new Error('The item has no text.');
    return found.text;
  }

  /** A copy, because posting a view would send all of the buffer behind it. */
  #bytes(item: number, start: number, end: number): Uint8Array<ArrayBuffer> {
    const bytes = this.items[item]?.bytes;
    if (!bytes) throw new Error('The item has no bytes.');
    return new Uint8Array(bytes.subarray(start, end));
  }

  #index(item: number, separator?: Separator): BlockIndex {
    const key = `${item}${separator ?? ''}`;
    const index = this.#indexes.get(key) ?? new BlockIndex(this.#text(item), this.#lifetime.signal, separator);
    this.#indexes.set(key, index);
    return index;
  }

  #search(item: number): TextSearch {
    const search = this.#searches.get(item) ?? new TextSearch(this.#text(item));
    this.#searches.set(item, search);
    return search;
  }
}
