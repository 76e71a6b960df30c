import { VIEW_LIMITS } from '../core/preview/view-limits';
import type { Answers, Block, Body, Query } from '../core/preview/requests';
import type { Separator } from '../core/preview/table';
import { request } from './host';

/** One item of one version of a read, fetched from the host as needed. */
export class ItemSource {
  constructor(
    readonly version: number,
    readonly index: number,
    readonly body: Body,
    readonly mimeType: string,
    private readonly opening: readonly Block[],
  ) {}

  ask<Q extends Query>(query: Q): Promise<Answers[Q['ask']]> {
    return request(this.version, this.index, query);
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
    return new Blob(parts, { type: this.mimeType });
  }
}
