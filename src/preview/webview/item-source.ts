import type { Matches, Pattern } from '../../base/jobs';
import type { Span } from '../../base/span';
import { VIEW_LIMITS } from '../view-limits';
import type { Answers, Block, Body, Derived, Query } from '../requests';
import type { Separator } from '../../base/csv';
import { request } from './host';

/** One item of one version of a read, fetched from the host as needed. */
export class ItemSource {
  constructor(
    readonly version: number,
    readonly index: number,
    readonly body: Body,
    private readonly opening: readonly Block[],
    readonly derived?: Derived,
    /** Where its text starts in the item's text form. */
    private readonly offset = 0,
  ) {}

  ask<Q extends Query>(query: Q): Promise<Answers[Q['ask']]> {
    return request({ version: this.version, item: this.index, derived: this.derived }, query);
  }

  async derive(derived: Derived, offset?: number): Promise<ItemSource> {
    const body = await request({ version: this.version, item: this.index, derived }, { ask: 'body' });
    return new ItemSource(this.version, this.index, body, [], derived, offset);
  }

  /** Finds in text as a viewer draws it, where lines end wherever they are full: to literal text, that is a space. */
  matchesIn(drawn: string, pattern: Pattern, near: number): Promise<Matches> {
    return this.ask({ ask: 'matches', pattern, near, text: pattern.isRegExp ? drawn : drawn.replaceAll('\n', ' ') });
  }

  inTextForm({ start, end }: Span): Span {
    return { start: this.offset + start, end: this.offset + end };
  }

  async block(index: number, separator?: Separator): Promise<Block> {
    return (separator ? undefined : this.opening[index]) ?? this.ask({ ask: 'block', index, separator });
  }

  async text(): Promise<string> {
    const known = this.opening.map(({ text }) => text).join('');
    return known.length === this.body.length ? known : this.ask({ ask: 'text' });
  }

  async blob(signal: AbortSignal): Promise<Blob> {
    const parts: BlobPart[] = this.body.kind === 'text' ? [await this.text()] : [];
    const step = VIEW_LIMITS.bytesPerReply;
    for (let start = 0; this.body.kind !== 'text' && start < this.body.length; start += step) {
      signal.throwIfAborted();
      parts.push(await this.ask({ ask: 'bytes', start, end: start + step }));
    }
    return new Blob(parts, { type: this.body.mimeType });
  }

  /** For an element that shows the bytes and runs nothing. It lasts until the signal ends it. */
  async address(signal: AbortSignal): Promise<string> {
    const blob = await this.blob(signal);
    signal.throwIfAborted();
    const address = URL.createObjectURL(blob);
    signal.addEventListener('abort', () => URL.revokeObjectURL(address));
    return address;
  }
}
