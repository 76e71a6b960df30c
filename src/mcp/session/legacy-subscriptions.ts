import { deferred } from '../async';
import { meansAbsent } from '../wire/error-codes';
import type { Session } from './session';
import { createWatchers, type Subscribe, type Watcher } from './watchers';

/** The server keeps one subscription for a URI, so it is given up only when its last watcher leaves. */
export function legacySubscriptions(session: Session): Subscribe {
  const { channel } = session.link;
  const watchers = createWatchers(session.client);
  const enders = new Map<Watcher, () => void>();
  const endAll = (): void => enders.forEach((end) => end());
  const observed = new WeakSet<Promise<void>>();
  void session.link.ended.then(endAll);
  let count = 0;

  /** Over HTTP, two requests in flight can overtake each other. */
  const latest = new Map<string, Promise<unknown>>();
  function tell(method: string, uri: string): Promise<unknown> {
    const send = (): Promise<unknown> => session.request({ method, params: { uri } });
    const told = latest.get(uri)?.then(send, send) ?? send();
    latest.set(uri, told);
    return told.finally(() => latest.get(uri) === told && latest.delete(uri));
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
    const { uri } = watcher;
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
      tell('resources/unsubscribe', uri).catch(() => undefined);
    };
    watchers.add(watcher);
    enders.set(watcher, end);
    try {
      if (session.link.failure) throw session.link.failure;
      if (await canHear()) {
        if (uri !== undefined) await tell('resources/subscribe', uri);
        return { id: `subscribe:${count++}`, ended: ended.promise, close };
      }
      end();
      return undefined;
    } catch (error) {
      end();
      const failure = session.explain(error);
      if (meansAbsent(failure.code)) return undefined;
      throw failure;
    }
  };
}
