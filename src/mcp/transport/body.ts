import { Failure } from '../../base/failure';
import { textOf } from './framing';

export function tooLarge(maxBytes: number): Failure {
  const megabytes = Number((maxBytes / 2 ** 20).toPrecision(4));
  const message = `The response is larger than the limit of ${megabytes} MB.`;
  return new Failure('too-large', message, { needs: 'larger-limit' });
}

/** The body after decompression. Leaving the loop early closes the stream. */
export async function* chunksOf(response: Response, maxBytes = Infinity): AsyncGenerator<Buffer> {
  let bytes = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    bytes += chunk.length;
    if (bytes > maxBytes) throw tooLarge(maxBytes);
    yield Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
  }
}

export async function readText(response: Response, maxBytes: number): Promise<string> {
  return textOf(await readBytes(response, maxBytes));
}

export async function readBytes(response: Response, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of chunksOf(response, maxBytes)) chunks.push(chunk);
  return Buffer.concat(chunks);
}

export function discard(response: Response): void {
  // It rejects only for a body that has broken already.
  response.body?.cancel().catch(() => undefined);
}

export function isEventStream(response: Response): boolean {
  return /^text\/event-stream\b/i.test(response.headers.get('content-type') ?? '');
}
