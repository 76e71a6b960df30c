import { type Client, SUBSCRIPTION_ID_META_KEY } from '@modelcontextprotocol/client';
import * as z from 'zod';
import type { Subscription } from '../../core/model/connection';
import { hint } from '../wire/hints';

export interface Watcher {
  /** The resource, or nothing for the lists. */
  readonly uri: string | undefined;
  /** From 2026-07-28 on. */
  readonly subscriptionId?: string;
  readonly notify: (uri: string) => void;
}

export type Subscribe = (watcher: Watcher) => Promise<Subscription | undefined>;

const change = z
  .object({ uri: hint(z.string()), _meta: hint(z.object({ [SUBSCRIPTION_ID_META_KEY]: hint(z.coerce.string()) })) })
  .catch({});

/** A set whose members get the notifications that are theirs. */
export function createWatchers(client: Client): Set<Watcher> {
  const watchers = new Set<Watcher>();
  client.fallbackNotificationHandler = ({ method, params }) => {
    const { uri, _meta } = change.parse(params);
    const id = _meta?.[SUBSCRIPTION_ID_META_KEY];
    for (const watcher of [...watchers]) {
      if (id !== undefined && watcher.subscriptionId !== undefined && id !== watcher.subscriptionId) continue;
      if (watcher.uri === undefined) {
        if (method === 'notifications/resources/list_changed') watcher.notify('');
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
