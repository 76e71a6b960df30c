import * as z from 'zod';
import type { Subscription } from '../../base/connection';
import { Failure } from '../../base/failure';
import { throttle } from '../../base/throttle';
import { timed } from '../../base/trace-event';
import { deferred, unlessAborted } from '../../base/signals';
import { meansAbsent, type Message, META, RpcFailure } from '../wire/messages';
import { flag, hint, sifted } from '../wire/schemas';
import type { Requester } from './requester';

const UPDATED = 'notifications/resources/updated';
const LIST_CHANGED = 'notifications/resources/list_changed';
/** A storm must not flood the trace: the notifications of this time share a record. */
const TRACE_REST_MS = 250;

const filter = z
  .object({ resourceSubscriptions: hint(sifted(z.string())), resourcesListChanged: flag, toolsListChanged: flag })
  .catch({});
/** What a subscription asks for, or what the server agreed to. It names one resource at most. */
export type Filter = z.output<typeof filter>;

const notification = z
  .object({ uri: hint(z.string()), _meta: hint(z.object({ [`${META}subscriptionId`]: hint(z.coerce.string()) })) })
  .catch({});

interface Watcher {
  readonly id: string;
  /** The resource, or nothing for the lists. */
  readonly uri: string | undefined;
  readonly notify: (uri: string) => void;
  readonly acknowledge: (honoured: Filter) => void;
  readonly life: AbortController;
}

/** The subscriptions of one connection, in either era. */
export class Subscriptions {
  readonly #watchers = new Set<Watcher>();
  /** The last request about each URI. Over HTTP, two in flight could overtake each other. */
  readonly #told = new Map<string, Promise<unknown>>();
  #count = 0;

  constructor(private readonly requester: Requester) {
    requester.link.onNotification = (message) => this.#dispatch(message);
    void requester.link.ended.then(this.#endAll);
  }

  /** Undefined where the server does not offer or honour it. */
  async add(wanted: Filter, onChange: (uri: string) => void): Promise<Subscription | undefined> {
    const { link, options } = this.requester;
    const [uri] = wanted.resourceSubscriptions ?? [];
    const id = `listen:${this.#count++}`;
    const acknowledged = deferred<Filter>();
    const notify = this.#traced(id, uri, onChange);
    // Added at once: the first notification can come in the same chunk as the acknowledgment.
    const watcher = { id, uri, notify, acknowledge: acknowledged.resolve, life: new AbortController() };
    this.#watchers.add(watcher);
    const ended = deferred();
    watcher.life.signal.addEventListener('abort', () => ended.resolve());

    const open = (): Promise<Filter> =>
      link.envelope ? this.#listen(watcher, wanted, acknowledged.promise) : this.#subscribe(watcher, wanted);
    const event = { method: 'subscribe', uri, subscription: id };
    const honoured = await timed(options.record, event, open).catch((error: unknown): Filter => {
      this.#end(watcher);
      const failure = this.requester.failureOf(error);
      if (meansAbsent(failure.code)) return {};
      throw failure;
    });
    const hearsAll = uri === undefined ? honoured.resourcesListChanged : honoured.resourceSubscriptions?.includes(uri);
    if (!hearsAll && !(wanted.toolsListChanged && honoured.toolsListChanged)) {
      this.#end(watcher);
      return undefined;
    }
    void ended.promise.then(() => options.record?.({ ...event, method: 'subscription/ended' }));
    return { ended: ended.promise, missesResources: !hearsAll, close: () => this.#close(watcher) };
  }

  /** From 2026-07-28 on, each watcher has a request of its own, which is answered only when it ends. */
  async #listen(watcher: Watcher, notifications: Filter, acknowledged: Promise<Filter>): Promise<Filter> {
    using deadline = this.requester.deadline();
    const { id, life } = watcher;
    const stream = this.requester.link.exchange('subscriptions/listen', { notifications }, life.signal, id);
    void Promise.allSettled([stream]).then(() => this.#end(watcher));
    const refused = stream.then(({ error }) => {
      throw error ? new RpcFailure(error) : new Failure('upstream', 'The server ended the subscription at once.');
    });
    return await unlessAborted(Promise.race([acknowledged, refused]), deadline.signal);
  }

  async #subscribe({ uri }: Watcher, wanted: Filter): Promise<Filter> {
    const { channel, failure } = this.requester.link;
    if (failure) throw failure;
    if (channel.openNotifications) {
      const stream = await channel.openNotifications();
      if (!stream) return {};
      void stream.ended.then(this.#endAll);
    }
    if (uri !== undefined) await this.#tell('resources/subscribe', uri);
    return wanted;
  }

  #tell(method: string, uri: string): Promise<unknown> {
    const send = (): Promise<unknown> => this.requester.request({ method, uri, params: { uri } });
    const told = this.#told.get(uri)?.then(send, send) ?? send();
    this.#told.set(uri, told);
    return told;
  }

  /** An older server keeps one subscription for a URI, so it is given up only when its last watcher leaves. */
  #close(watcher: Watcher): void {
    const { uri, life } = watcher;
    if (life.signal.aborted) return;
    this.#end(watcher);
    if (this.requester.link.envelope || uri === undefined) return;
    if ([...this.#watchers].some((other) => other.uri === uri)) return;
    // A server that did not hear this sends updates that nobody takes.
    this.#tell('resources/unsubscribe', uri).catch(() => undefined);
  }

  #end(watcher: Watcher): void {
    this.#watchers.delete(watcher);
    watcher.life.abort();
  }

  readonly #endAll = (): void => this.#watchers.forEach((watcher) => this.#end(watcher));

  #traced(subscription: string, uri: string | undefined, onChange: Watcher['notify']): Watcher['notify'] {
    const method = uri === undefined ? LIST_CHANGED : UPDATED;
    let notifications = 0;
    const record = throttle(TRACE_REST_MS, () => {
      this.requester.options.record?.({ method, uri, subscription, notifications });
      notifications = 0;
    });
    return (changed) => {
      notifications++;
      record();
      onChange(changed);
    };
  }

  #dispatch({ method, params }: Message): void {
    const { uri, _meta } = notification.parse(params);
    const id = this.requester.link.envelope && _meta?.[`${META}subscriptionId`];
    for (const watcher of [...this.#watchers]) {
      if (id !== undefined && id !== watcher.id) continue;
      if (method === 'notifications/subscriptions/acknowledged' && id !== undefined) {
        watcher.acknowledge(filter.parse(params?.notifications));
      } else if (watcher.uri === undefined) {
        if (method === LIST_CHANGED || method === 'notifications/tools/list_changed') watcher.notify('');
      } else if (method === UPDATED && uri !== undefined) {
        if (covers(watcher.uri, uri)) watcher.notify(uri);
        // Only the server knows what is part of what, and some servers respell the URI that they were given.
        else if (id !== undefined || covers(respelled(watcher.uri), respelled(uri))) watcher.notify(watcher.uri);
      }
    }
  }
}

function covers(watched: string, updated: string): boolean {
  if (!updated.startsWith(watched)) return false;
  return updated === watched || /[/:]$/.test(watched) || /[/?#:]/.test(updated.charAt(watched.length));
}

function respelled(uri: string): string {
  return URL.canParse(uri) ? new URL(uri).href : uri;
}
