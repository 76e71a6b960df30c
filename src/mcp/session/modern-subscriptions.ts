import { meansAbsent } from '../wire/error-codes';
import { FOREVER_MS } from './deadline';
import type { Session } from './session';
import { createWatchers, type Subscribe } from './watchers';

/** One `subscriptions/listen` request for each watcher, so that none depends on another. */
export function modernSubscriptions(session: Session): Subscribe {
  const watchers = createWatchers(session.client);

  return async ({ uri, notify }) => {
    const filter = uri === undefined ? { resourcesListChanged: true } : { resourceSubscriptions: [uri] };
    using deadline = session.deadline();
    const listening = session.client.listen(filter, { signal: deadline.signal, timeout: FOREVER_MS });
    // Added at once: the first notification can come in the same chunk as the acknowledgment.
    const watcher = { uri, notify, subscriptionId: String(session.link.lastRequestId) };
    watchers.add(watcher);
    try {
      const stream = await listening;
      const ended = stream.closed.then(() => void watchers.delete(watcher));
      const close = (): void => {
        watchers.delete(watcher);
        void stream.close();
      };
      const { resourcesListChanged, resourceSubscriptions = [] } = stream.honoredFilter;
      const honoured = uri === undefined ? resourcesListChanged : resourceSubscriptions.includes(uri);
      if (honoured) return { id: watcher.subscriptionId, ended, close };
      close();
      return undefined;
    } catch (error) {
      watchers.delete(watcher);
      const failure = session.explain(error);
      if (meansAbsent(failure.code)) return undefined;
      throw failure;
    }
  };
}
