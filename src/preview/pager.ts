import pLimit from 'p-limit';
import { getOrMake } from '../base/groups';
import type { ContentItem } from '../content/item';
import { UNKNOWN_TYPE } from '../content/media-type';
import { isConverted, textFormOf } from '../content/text-form';
import type { RunJob } from '../base/jobs';
import type { Span } from '../base/span';
import { BlockIndex } from './block-index';
import type { Answers, Body, Derived, Opening, Query } from './requests';
import type { Separator } from '../base/csv';
import { blockCount, VIEW_LIMITS } from './view-limits';

const OPENING_BLOCKS = 3;
const PICTURES_AT_ONCE = 4;
/** As the reader of workbooks marks them. */
const EMPTY_ROWS = /^\[rows (\d+) to (\d+) are empty\]/gm;

export type ReadPicture = (href: string, base: string, signal: AbortSignal) => Promise<ContentItem | undefined>;

function bodyOf(item: ContentItem): Body {
  const { mimeType } = item;
  const common = { mimeType, isConverted: isConverted(item) };
  if (item.kind !== 'text') {
    const canChooseEncoding = item.kind === 'binary' && [UNKNOWN_TYPE, 'application/gzip'].includes(mimeType);
    return { ...common, canChooseEncoding, kind: item.kind, length: item.bytes.length };
  }
  const { kind, format, language, pages, sheets, text, bytes } = item;
  const canChooseEncoding = bytes !== undefined;
  return { ...common, canChooseEncoding, kind, format, language, pages, sheets, length: text.length };
}

function textOf(item: ContentItem): string {
  if (item.kind !== 'text') throw new Error('The item has no text.');
  return item.text;
}

function emptyRowsOf(sheet: ContentItem): (readonly [number, number])[] {
  return Array.from(textOf(sheet).matchAll(EMPTY_ROWS), ([, first, last]) => [Number(first), Number(last)]);
}

/** A copy, because posting a view would send all of the buffer behind it. */
function bytesOf({ bytes }: ContentItem, { start, end }: Span): Uint8Array<ArrayBuffer> {
  if (!bytes) throw new Error('The item has no bytes.');
  return new Uint8Array(bytes.subarray(start, Math.min(end, start + VIEW_LIMITS.bytesPerReply)));
}

/** Answers the page's questions about the items of one read. */
export class Pager {
  readonly #indexes = new Map<string, BlockIndex>();
  readonly #lifetime = new AbortController();
  readonly #pictures = new Map<string, Promise<ContentItem | undefined>>();
  readonly #inTurn = pLimit(PICTURES_AT_ONCE);
  #pictureBytes = 0;
  #matching = new AbortController();

  constructor(
    readonly items: readonly ContentItem[],
    private readonly run: RunJob,
    private readonly readPicture?: ReadPicture,
  ) {}

  opening(): Opening {
    const [first] = this.items;
    const bodies = this.items.map(bodyOf);
    if (first?.kind !== 'text' || isConverted(first)) return { bodies, blocks: [] };
    const index = this.#index(JSON.stringify([0]), first);
    const length = Math.min(OPENING_BLOCKS, blockCount(first.text.length));
    return { bodies, blocks: Array.from({ length }, (_, block) => index.blockNow(block)) };
  }

  async answer(index: number, query: Query, derived?: Derived): Promise<Answers[keyof Answers]> {
    const item = await this.#resolve(index, derived);
    if (!item) throw new Error('There is no such item.');
    const key = JSON.stringify(derived ? [index, derived] : [index]);
    switch (query.ask) {
      case 'body':
        return derived?.type === 'sheet' ? { ...bodyOf(item), emptyRows: emptyRowsOf(item) } : bodyOf(item);
      case 'block':
        return this.#index(key, item, query.separator).block(query.index);
      case 'blockAt':
        return this.#index(key, item, query.separator).blockAt(query.offset);
      case 'lineStart':
        return this.#index(key, item).lineStart(query.line);
      case 'matches': {
        this.#matching.abort();
        const { signal } = (this.#matching = new AbortController());
        const text = query.text ?? (await this.#index(key, item).sharedText);
        return this.run('findMatches', { ...query, text }, signal);
      }
      case 'text':
        if (textOf(item).length > VIEW_LIMITS.wholeLength) throw new Error('The text is too large to send whole.');
        return textOf(item);
      case 'bytes':
        return bytesOf(item, query);
    }
  }

  dispose(): void {
    this.#lifetime.abort();
    this.#matching.abort();
  }

  async #resolve(index: number, derived: Derived | undefined): Promise<ContentItem | undefined> {
    const item = this.items[index];
    if (!item || !derived) return item;
    if (derived.type === 'picture') return this.#picture(derived.href, item.uri);
    const form = await textFormOf(item, this.run, this.#lifetime.signal);
    if (!form || derived.type === 'form') return form;
    if (derived.type === 'image') return form.images?.[derived.index];
    const sheet = form.sheets?.[derived.index];
    return sheet && { ...form, format: 'table', sheets: undefined, text: form.text.slice(sheet.start, sheet.end) };
  }

  #picture(href: string, base: string): Promise<ContentItem | undefined> | undefined {
    const key = JSON.stringify([href, base]);
    const read = async (): Promise<ContentItem | undefined> => {
      const { signal } = this.#lifetime;
      if (signal.aborted || this.#pictureBytes > VIEW_LIMITS.pictureBytes) return undefined;
      const picture = await this.readPicture?.(href, base, signal);
      this.#pictureBytes += picture?.size ?? 0;
      return this.#pictureBytes > VIEW_LIMITS.pictureBytes ? undefined : picture;
    };
    if (!this.#pictures.has(key) && this.#pictures.size < VIEW_LIMITS.pictures)
      this.#pictures.set(key, this.#inTurn(read));
    return this.#pictures.get(key);
  }

  #index(itemKey: string, item: ContentItem, separator?: Separator): BlockIndex {
    const key = itemKey + (separator ?? '');
    return getOrMake(this.#indexes, key, () => new BlockIndex(textOf(item), this.#lifetime.signal, separator));
  }
}
