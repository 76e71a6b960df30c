import { unlessAborted } from '../../core/async/shared-work';
import type { RawAccess } from '../../core/model/connection';
import { CLIENT_CAPABILITIES, CLIENT_INFO } from '../client-info';
import type { Requester } from './requester';
import type { Subscribe } from './subscriptions';

const META = 'io.modelcontextprotocol/';
/** Far from the SDK's own ids, and within 32 bits. */
const FIRST_ID = 1_000_000_000;

/** Goes past the SDK, which would mend or refuse what a check has to see. */
export function rawAccess(requester: Requester, subscribe: Subscribe): RawAccess {
  const { client, link } = requester;
  const _meta =
    client.getProtocolEra() === 'modern'
      ? {
          [`${META}protocolVersion`]: client.getNegotiatedProtocolVersion(),
          [`${META}clientInfo`]: CLIENT_INFO,
          [`${META}clientCapabilities`]: CLIENT_CAPABILITIES,
        }
      : undefined;
  let nextId = FIRST_ID;
  return {
    handshake: link.handshake,
    conduct: link.conduct,
    async exchange(method, params, signal) {
      using deadline = requester.deadline(signal);
      const id = nextId++;
      const request = { jsonrpc: '2.0', id, method, params: { ...params, _meta } } as const;
      try {
        return { id, reply: await link.exchange(request, deadline.signal) };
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
