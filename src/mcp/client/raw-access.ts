import { unlessAborted } from '../../base/shared-work';
import type { RawAccess } from '../../base/connection';
import { originalOf } from '../wire/messages';
import type { Requester } from './requester';
import type { Subscribe } from './subscriptions';

/** Gives replies as the server wrote them, with all that a check has to see. */
export function rawAccess(requester: Requester, subscribe: Subscribe): RawAccess {
  const { link, envelope } = requester;
  return {
    handshake: link.handshake,
    conduct: link.conduct,
    async exchange(method, params, signal) {
      using deadline = requester.deadline(signal);
      try {
        const { id, reply } = await link.exchange(method, { ...params, _meta: envelope }, deadline.signal);
        return { id, reply: originalOf(reply) };
      } catch (error) {
        throw requester.explain(error);
      }
    },
    async acceptsSubscription(uri, signal) {
      const tried = subscribe({ uri, notify: () => undefined }).then((subscription) => {
        subscription?.close();
        return subscription !== undefined;
      });
      return unlessAborted(tried, signal);
    },
  };
}
