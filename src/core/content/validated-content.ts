import { giveWay } from '../async/slices';
import { Failure } from '../model/failure';
import type { Finding } from '../model/finding';
import { LIMITS } from '../model/limits';
import type { RawItem, ResourceEntry, ResourceRef } from '../model/resource';
import { relation } from '../model/uri-text';
import { formatNumber } from '../model/wording';
import { checkItem } from './check-item';
import { base64In } from './decode';
import type { ContentItem } from './item';

export interface Origin {
  readonly ref: ResourceRef;
  /** What the server's list says of it, where it is listed. */
  readonly entry: ResourceEntry | undefined;
  readonly readAt: number;
  /** `answered`: the user's answers to the server's questions shaped it. */
  readonly way: 'read' | 'answered' | 'web';
}

function isSameItem(a: ContentItem, b: ContentItem | undefined): boolean {
  if (a.uri !== b?.uri || a.size !== b.size) return false;
  if (a.kind === 'text') return b.kind === 'text' && a.text === b.text;
  return b.kind !== 'text' && Buffer.compare(a.bytes, b.bytes) === 0;
}

/** The checked result of one read. Preview, editor, comparison and chat accept nothing else. */
export class ValidatedContent {
  private constructor(
    readonly origin: Origin,
    readonly items: readonly ContentItem[],
  ) {}

  static async from(rawItems: readonly RawItem[], origin: Origin): Promise<ValidatedContent> {
    if (rawItems.length > LIMITS.itemsPerRead) {
      const limit = formatNumber(LIMITS.itemsPerRead);
      throw new Failure('too-large', `The answer has more than ${limit} items. Read a narrower resource.`);
    }
    const { ref, entry } = origin;
    // A listed size is of the whole resource, so it says nothing of one part among several.
    const listing = entry && rawItems.length > 1 ? { ...entry, size: undefined, mimeType: undefined } : entry;
    const items: ContentItem[] = [];
    for (const raw of rawItems) {
      items.push(await checkItem(raw, ref.uri, listing));
      await giveWay();
    }
    return new ValidatedContent(origin, items);
  }

  get ref(): ResourceRef {
    return this.origin.ref;
  }

  get size(): number {
    return this.items.reduce((sum, item) => sum + item.size, 0);
  }

  /** Of the read as a whole. */
  get findings(): Finding[] {
    if (this.items.length > 0) return [];
    return [{ code: 'empty-contents', message: 'The server answered with no content.' }];
  }

  isSameAs(other: ValidatedContent): boolean {
    return this.items.length === other.items.length && this.items.every((item, i) => isSameItem(item, other.items[i]));
  }

  /** A copy in which the base64 in one item's text field is read as the blob that it should have been. */
  async withBase64Decoded(index: number): Promise<ValidatedContent> {
    const item = this.items[index];
    if (item?.kind !== 'text') return this;
    const { uri, annotations } = item;
    const entry = relation(uri, this.ref.uri) === 'same' ? this.origin.entry : undefined;
    const decoded = await checkItem({ uri, annotations, blob: base64In(item.text) }, this.ref.uri, entry);
    return new ValidatedContent(this.origin, this.items.with(index, { ...decoded, wasBase64: true }));
  }
}
