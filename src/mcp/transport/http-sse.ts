import { Failure, isFailure } from '../../base/failure';
import { anySignal, deferred, unlessAborted } from '../../base/signals';
import { serialize } from '../wire/messages';
import { discard, isEventStream } from './body';
import type { Channel, ChannelHost } from './channel';
import type { Endpoint } from './endpoint';
import { EventParser } from './events';
import { Refusal } from './http-failures';
import { POST_HEADERS, STREAM_HEADERS } from './http-headers';

/**
 * The transport of revision 2024-11-05: one stream for all that the server says, and an address to post to.
 * Ours, because the SDK's has no size limit.
 */
export function openHttpSse(endpoint: Endpoint, host: ChannelHost): Channel {
  const closing = new AbortController();
  const postUrl = deferred<URL>();

  async function listen(): Promise<void> {
    const request = { method: 'GET', headers: STREAM_HEADERS, signal: closing.signal, isLongLived: true } as const;
    const response = await endpoint.request(endpoint.url, request);
    if (!response.ok) throw new Refusal(response);
    if (!isEventStream(response)) throw new Failure('upstream', 'The server sent no event stream. Check the address.');
    const events = new EventParser(host.maxBytes, (type, data) => {
      if (type === 'message') host.receiveFrame(data);
      else if (type === 'endpoint' && typeof data === 'string') postUrl.resolve(new URL(data, endpoint.url));
    });
    await events.read(response);
  }

  const lost = (cause: unknown): Failure =>
    isFailure(cause) ? cause : new Failure('unavailable', 'The server ended its event stream.', { cause });
  void listen().then(lost, lost).then(host.broken);

  return {
    kind: 'sse',
    async send(message, unwanted) {
      using abort = anySignal(closing.signal, unwanted);
      const { signal } = abort;
      const url = await unlessAborted(postUrl.promise, signal);
      const body = serialize(message);
      const response = await endpoint.request(url, { method: 'POST', headers: POST_HEADERS, body, signal });
      discard(response);
      if (response.ok) return;
      if (response.status !== 404) throw new Refusal(response);
      host.broken(new Failure('unavailable', 'The session has expired.'));
    },
    close() {
      closing.abort();
      return Promise.resolve();
    },
  };
}
