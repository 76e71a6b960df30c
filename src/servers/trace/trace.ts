import { hash, randomBytes } from 'node:crypto';
import type { ServerInfo } from '../../base/connection';
import { oneLine } from '../../base/escape';
import { Emitter } from '../../base/emitter';
import type { TraceEvent } from '../../base/trace-event';
import { maskText } from '../../secrets/mask';
import type { ConfiguredServer } from '../../base/configured-server';

const KEPT_RECORDS = 10_000;
const FLUSH_MS = 500;

interface Subject {
  readonly server: ConfiguredServer;
  readonly info: ServerInfo | undefined;
  readonly fingerprint: string | undefined;
}

function isSameSubject(a: Subject, b: Subject): boolean {
  return a.server === b.server && a.info === b.info && a.fingerprint === b.fingerprint;
}

/** What happened, as JSON lines that are safe to share: no body, secret or URI. */
export class Trace {
  readonly #recorded = new Emitter<string>();
  readonly onDidRecord = this.#recorded.event;
  /** Digests match within a window, but nobody can try guesses against them. */
  readonly #key = randomBytes(32).toString('hex');
  readonly #pending: [Date, Subject, TraceEvent][] = [];
  #lines: string[] = [];

  /** Only notes the event. It is written out a moment later, when whoever caused it is no longer waiting. */
  record(subject: Subject, event: TraceEvent): void {
    if (this.#pending.push([new Date(), subject, event]) === 1) setTimeout(() => this.#flush(), FLUSH_MS).unref();
  }

  toJsonLines(): string {
    this.#flush();
    return this.#lines.slice(-KEPT_RECORDS).reduce((text, line) => `${text}${line}\n`, '');
  }

  #flush(): void {
    // A search makes thousands of records about one server.
    let last: { readonly subject: Subject; readonly fields: object } | undefined;
    for (const [time, subject, { uri, latencyMs, ...event }] of this.#pending.splice(0)) {
      if (!last || !isSameSubject(last.subject, subject)) last = { subject, fields: this.#describe(subject) };
      const measured = { uriDigest: this.#digest(uri), latencyMs: latencyMs && Math.round(latencyMs) };
      this.#keep(JSON.stringify(Object.assign({ time: time.toISOString() }, last.fields, event, measured)));
    }
  }

  #describe({ server, info, fingerprint }: Subject): object {
    return {
      server: server.name,
      source: server.source,
      serverVersion: info?.version && oneLine(maskText(info.version), 40),
      revision: info?.revision,
      credentials: this.#digest(fingerprint),
    };
  }

  #keep(line: string): void {
    if (this.#lines.push(line) > 2 * KEPT_RECORDS) this.#lines = this.#lines.slice(-KEPT_RECORDS);
    this.#recorded.fire(line);
  }

  #digest(value: string | undefined): string | undefined {
    return value === undefined ? undefined : hash('sha256', this.#key + value).slice(0, 12);
  }
}
