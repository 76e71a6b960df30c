import { setTimeout as sleep } from 'node:timers/promises';
import { discard, isEventStream } from './body';
import type { ChannelHost } from './channel';
import { EventParser } from './events';
import { Refusal } from './http-failures';

/** Some servers send no headers until they have an event. */
const HEADERS_PATIENCE_MS = 2000;

interface OpenStream {
  readonly ended: Promise<void>;
}

/** The GET stream on which a server before 2026-07-28 speaks unasked. It is reopened only on demand. */
export class NotificationStream {
  #current: Promise<OpenStream | undefined> | undefined;
  #abort = new AbortController();

  constructor(
    private readonly get: (signal: AbortSignal) => Promise<Response>,
    private readonly host: ChannelHost,
  ) {}

  open(): Promise<OpenStream | undefined> {
    this.#current ??= this.#connect(this.#abort.signal);
    return this.#current;
  }

  drop(): void {
    this.#abort.abort();
    this.#abort = new AbortController();
    this.#current = undefined;
  }

  #connect(signal: AbortSignal): Promise<OpenStream | undefined> {
    const forget = (): void => {
      if (!signal.aborted) this.#current = undefined;
    };
    const opened = this.get(signal).then((response) => {
      if (response.ok && isEventStream(response)) return response;
      discard(response);
      // A conflict means that the server has not yet noticed the end of the previous stream.
      if (response.status === 409 || response.status === 429 || response.status >= 500) throw new Refusal(response);
      return undefined;
    });
    const events = new EventParser(this.host.maxBytes, (type, data) => {
      if (type === 'message') this.host.receiveFrame(data);
    });
    const ended = opened.then((response) => response && events.read(response).then(forget)).catch(forget);
    return Promise.race([
      opened.then((response) => response && { ended }),
      sleep(HEADERS_PATIENCE_MS, { ended }, { ref: false }),
    ]);
  }
}
