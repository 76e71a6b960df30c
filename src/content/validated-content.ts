import { giveWay } from '../base/slices';
import { Failure } from '../base/failure';
import type { Finding } from '../base/finding';
import { LIMITS } from '../base/limits';
import type { RawItem, ResourceEntry, ResourceRef } from '../base/resource';
import { formatNumber } from '../base/wording';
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
  /** The server's tools that gave it, where it is no resource of the server's own. */
  readonly tool?: string | undefined;
  /** With it, its source can tell that it has not changed, without sending it again. */
  readonly stamp?: string | undefined;
}

/** How the user chose to read an item. */
export interface Decoding {
  readonly encoding?: string;
  /** The text field holds base64. */
  readonly isBase64?: boolean;
}

/** What came with an item, and is needed to check it again. */
type Statement = Pick<RawItem, 'mimeType' | 'findings' | '_meta'>;

const BASE64_DECODED = 'base64 decoded';

/** A listed size is of the whole resource, so it says nothing of one part among several. */
function listingOf({ entry }: Origin, itemCount: number): ResourceEntry | undefined {
  return entry && itemCount > 1 ? { ...entry, size: undefined, mimeType: undefined } : entry;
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
    private readonly statements: readonly Statement[],
  ) {}

  static async from(rawItems: readonly RawItem[], origin: Origin): Promise<ValidatedContent> {
    if (rawItems.length > LIMITS.itemsPerRead) {
      const limit = formatNumber(LIMITS.itemsPerRead);
      throw new Failure('too-large', `The answer has more than ${limit} items. Read a narrower resource.`);
    }
    const listing = listingOf(origin, rawItems.length);
    const items: ContentItem[] = [];
    for (const raw of rawItems) {
      items.push(await checkItem(raw, origin.ref.uri, listing));
      await giveWay();
    }
    const statements = rawItems.map(({ mimeType, findings, _meta }) => ({ mimeType, findings, _meta }));
    return new ValidatedContent(origin, items, statements);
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

  /** The same items, which a later read has found unchanged. */
  readAgain(origin: Origin): ValidatedContent {
    return new ValidatedContent(origin, this.items, this.statements);
  }

  /** The same read, with one more finding for some of its items. It stays with them, however they are decoded. */
  withFindings(added: readonly (Finding | undefined)[]): ValidatedContent {
    if (!added.some(Boolean)) return this;
    const extended = <T extends Pick<RawItem, 'findings'>>(holder: T, index: number): T =>
      added[index] ? { ...holder, findings: [added[index], ...(holder.findings ?? [])] } : holder;
    return new ValidatedContent(this.origin, this.items.map(extended), this.statements.map(extended));
  }

  /** The `_meta` that came with each item, unchecked. */
  get itemMeta(): unknown[] {
    return this.statements.map(({ _meta }) => _meta);
  }

  /** The same read, with each item decoded as the user chose for its URI. */
  async decoded(decodingOf: (uri: string) => Decoding | undefined): Promise<ValidatedContent> {
    const items: ContentItem[] = [];
    for (const [index, item] of this.items.entries()) {
      const decoding = decodingOf(item.uri);
      items.push(decoding ? await this.#decode(item, this.statements[index], decoding) : item);
      await giveWay();
    }
    const isSame = items.every((item, index) => item === this.items[index]);
    return isSame ? this : new ValidatedContent(this.origin, items, this.statements);
  }

  async #decode(item: ContentItem, statement: Statement | undefined, decoding: Decoding): Promise<ContentItem> {
    const holdsBase64 = item.kind === 'text' && item.findings.some(({ code }) => code === 'base64-in-text');
    const blob = holdsBase64 && decoding.isBase64 ? base64In(item.text) : undefined;
    if (item.kind === 'invalid' || (blob === undefined && !item.bytes)) return item;
    const { uri, annotations, bytes } = item;
    const raw = { ...statement, uri, annotations, blob, bytes, encoding: decoding.encoding };
    const decoded = await checkItem(raw, this.ref.uri, listingOf(this.origin, this.items.length));
    const wasBase64 = blob !== undefined || item.changes.includes(BASE64_DECODED);
    return wasBase64 ? { ...decoded, changes: [BASE64_DECODED, ...decoded.changes] } : decoded;
  }
}
