import type { ClientRequest, IncomingMessage } from 'node:http';
import { pipeline, Readable, type Transform } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';

const DECODERS = new Map<string | undefined, () => Transform>([
  ['gzip', createUnzip],
  ['x-gzip', createUnzip],
  ['deflate', createUnzip],
  ['br', createBrotliDecompress],
]);
const STATUSES_WITHOUT_BODY = [204, 205, 304];

/** Sends a request of `node:http`, for what `fetch` cannot do: a socket file, one fixed address, a quiet stream. */
export async function responseTo(request: ClientRequest, body?: string): Promise<Response> {
  const incoming = await new Promise<IncomingMessage>((resolve, reject) => {
    request.on('response', resolve).on('error', reject).end(body);
  });
  const status = incoming.statusCode ?? 0;
  const headers = new Headers();
  for (const [name, values = []] of Object.entries(incoming.headersDistinct)) {
    for (const value of values) headers.append(name, value);
  }
  if (STATUSES_WITHOUT_BODY.includes(status)) {
    incoming.resume();
    return new Response(null, { status, headers });
  }
  const decoder = DECODERS.get(incoming.headers['content-encoding']?.toLowerCase());
  // The reader of the last stream hears of an error in either.
  const decoded: Readable = decoder ? pipeline(incoming, decoder(), () => undefined) : incoming;
  return new Response(Readable.toWeb(decoded), { status, headers });
}
