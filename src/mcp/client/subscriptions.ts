import { type Client, SUBSCRIPTION_ID_META_KEY } from '@modelcontextprotocol/client';
import * as z from 'zod';
import type { Subscription } from '../../base/connection';
import { FOREVER_MS } from '../../base/signals';
import { deferred } from '../async';
import { hint } from '../wire/schemas';
import { meansAbsent } from '../wire/messages';
import type { Requester } from './requester';

interface Watcher {
  /** The resource, or nothing for the lists. */
  readonly uri: string | undefined;
  /** Which lists. By default, the resources. */
  readonly lists?: { readonly resourcesListChanged?: boolean; readonly toolsListChanged?: boolean };
  /** From 2026-07-28 on. */
  readonly subscriptionId?: string;
  readonly notify: (uri: string) => void;
}

export type Subscribe = (watcher: Watcher) => Promise<Subscription | undefined>;

const LIST_CHANGES = ['notifications/resources/list_changed', 'notifications/tools/list_changed'];

const change = z
  .object({ uri: hint(z.string()), _meta: hint(z.object({ [SUBSCRIPTION_ID_META_KEY]: hint(z.coerce.string()) })) })
  .catch({});

/** A set whose members get the notifications that are theirs. */
function createWatchers(client: Client): Set<Watcher> {
  const watchers = new Set<Watcher>();
  client.fallbackNotificationHandler = ({ method, params }) => {
    const { uri, _meta } = change.parse(params);
    const id = _meta?.[SUBSCRIPTION_ID_META_KEY];
    for (const watcher of [...watchers]) {
      if (id !== undefined && watcher.subscriptionId !== undefined && id !== watcher.subscriptionId) continue;
      if (watcher.uri === undefined) {
        if (LIST_CHANGES.includes(method)) watcher.notify('');
      } else if (method === 'notifications/resources/updated' && uri !== undefined) {
        if (covers(watcher.uri, uri)) watcher.notify(uri);
        // Only the server knows what is part of what, and some servers respell the URI that they were given.
        else if (id !== undefined || covers(respelled(watcher.uri), respelled(uri))) watcher.notify(watcher.uri);
      }
    }
    return Promise.resolve();
  };
  return watchers;
}

function covers(watched: string, updated: string): boolean {
  if (!updated.startsWith(watched)) return false;
  return updated === watched || /[/:]$/.test(watched) || /[/?#:]/.test(updated.charAt(watched.length));
}

function respelled(uri: string): string {
  return URL.canParse(uri) ? new URL(uri).href : uri;
}

/** One `subscriptions/listen` request for each watcher, so that none depends on another. */
export function modernSubscriptions(requester: Requester): Subscribe {
  const watchers = createWatchers(requester.client);

  return async ({ uri, lists = { resourcesListChanged: true }, notify }) => {
    const filter = uri === undefined ? lists : { resourceSubscriptions: [uri] };
    using deadline = requester.deadline();
    const listening = requester.client.listen(filter, { signal: deadline.signal, timeout: FOREVER_MS });
    // Added at once: the first notification can come in the same chunk as the acknowledgment.
    const watcher = { uri, notify, subscriptionId: String(requester.link.lastRequestId) };
    watchers.add(watcher);
    try {
      const stream = await listening;
      const ended = stream.closed.then(() => void watchers.delete(watcher));
      const close = (): void => {
        watchers.delete(watcher);
        void stream.close();
      };
      const { resourcesListChanged, toolsListChanged, resourceSubscriptions = [] } = stream.honoredFilter;
      const subscription = { id: watcher.subscriptionId, ended, close };
      if (uri === undefined ? resourcesListChanged : resourceSubscriptions.includes(uri)) return subscription;
      if (uri === undefined && lists.toolsListChanged && toolsListChanged) {
        return { ...subscription, missesResources: true };
      }
      close();
      return undefined;
    } catch (error) {
      watchers.delete(watcher);
      const failure = requester.explain(error);
      if (meansAbsent(failure.code)) return undefined;
      throw failure;
    }
  };
}

/** The server keeps one subscription for a URI, so it is given up only when its last watcher leaves. */
export function legacySubscriptions(requester: Requester): Subscribe {
  const { channel } = requester.link;
  const watchers = createWatchers(requester.client);
  const enders = new Map<Watcher, () => void>();
  const endAll = (): void => enders.forEach((end) => end());
  const observed = new WeakSet<Promise<void>>();
  void requester.link.ended.then(endAll);
  let count = 0;

  /** Over HTTP, two requests in flight can overtake each other. */
  const latest = new Map<string, Promise<unknown>>();
  function tell(method: string, uri: string): Promise<unknown> {
    const send = (): Promise<unknown> => requester.request({ method, params: { uri } });
    const told = latest.get(uri)?.then(send, send) ?? send();
    latest.set(uri, told);
    return told.finally(() => {
      if (latest.get(uri) === told) latest.delete(uri);
    });
  }

  async function canHear(): Promise<boolean> {
    if (!channel.openNotifications) return true;
    const stream = await channel.openNotifications();
    if (stream && !observed.has(stream.ended)) {
      observed.add(stream.ended);
      void stream.ended.then(endAll);
    }
    return stream !== undefined;
  }

  return async (watcher) => {
    const { uri, lists } = watcher;
    const missesResources = lists && !lists.resourcesListChanged;
    const ended = deferred();
    const end = (): void => {
      watchers.delete(watcher);
      enders.delete(watcher);
      ended.resolve();
    };
    const close = (): void => {
      if (!watchers.has(watcher)) return;
      end();
      if (uri === undefined || [...watchers].some((other) => other.uri === uri)) return;
      // A server that did not hear this sends updates that nobody takes.
      tell('resources/unsubscribe', uri).catch(() => undefined);
    };
    watchers.add(watcher);
    enders.set(watcher, end);
    try {
      if (requester.link.failure) throw requester.link.failure;
      if (await canHear()) {
        if (uri !== undefined) await tell('resources/subscribe', uri);
        return { id: `subscribe:${count++}`, ended: ended.promise, close, missesResources };
      }
      end();
      return undefined;
    } catch (error) {
      end();
      const failure = requester.explain(error);
      if (meansAbsent(failure.code)) return undefined;
      throw failure;
    }
  };
}
