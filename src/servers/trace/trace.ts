import { hash, randomBytes } from 'node:crypto';
import type { ServerInfo } from '../../base/connection';
import { oneLine } from '../../base/escape';
import type { Recorder, TraceEvent } from '../../base/trace-event';
import { maskText } from '../../secrets/mask';
import type { ConfiguredServer } from '../../base/configured-server';

const KEPT_RECORDS = 10_000;
const FLUSH_MS = 500;

/** What happened, as JSON lines that are safe to share: no body, secret or URI. */
export class Trace {
  /** Digests match within a window, but nobody can try guesses against them. */
  readonly #key = randomBytes(32).toString('hex');
  readonly #pending: [Date, object, TraceEvent][] = [];
  #lines: string[] = [];

  constructor(private readonly write: (line: string) => void) {}

  /** The recorder only notes an event. It is written out a moment later, when whoever caused it is no longer waiting. */
  recorderFor(server: ConfiguredServer, info?: ServerInfo, fingerprint?: string): Recorder {
    const subject = {
      server: server.name,
      source: server.source,
      serverVersion: info?.version && oneLine(maskText(info.version), 40),
      revision: info?.revision,
      credentials: this.#digest(fingerprint),
    };
    return (event) => {
      if (this.#pending.push([new Date(), subject, event]) === 1) setTimeout(() => this.#flush(), FLUSH_MS).unref();
    };
  }

  toJsonLines(): string {
    this.#flush();
    return this.#lines.map((line) => `${line}\n`).join('');
  }

  #flush(): void {
    for (const [time, subject, { uri, latencyMs, ...event }] of this.#pending.splice(0)) {
      const measured = { uriDigest: this.#digest(uri), latencyMs: latencyMs && Math.round(latencyMs) };
      const line = JSON.stringify(Object.assign({ time: time.toISOString() }, subject, event, measured));
      this.#lines.push(line);
      this.write(line);
    }
    this.#lines = this.#lines.slice(-KEPT_RECORDS);
  }

  #digest(value: string | undefined): string | undefined {
    return value === undefined ? undefined : hash('sha256', this.#key + value).slice(0, 12);
  }
}
