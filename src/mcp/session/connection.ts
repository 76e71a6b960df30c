import type { Connection, ServerInfo } from '../../core/model/connection';
import { isFailure } from '../../core/model/failure';
import { ERROR_CODES } from '../wire/error-codes';
import { parseResourcePage, parseSuggestions, parseTemplatePage } from '../wire/pages';
import { legacySubscriptions } from './legacy-subscriptions';
import { modernSubscriptions } from './modern-subscriptions';
import { createReader } from './reads';
import type { Call, Session } from './session';

export function createConnection(session: Session): Connection {
  const offers = session.client.getServerCapabilities()?.resources;
  const subscribe = session.isModern ? modernSubscriptions(session) : legacySubscriptions(session);

  return {
    info: describe(session),
    ended: session.link.ended,
    read: createReader(session),

    async listResources(cursor, signal) {
      const result = session.request(pageCall('resources/list', cursor), signal);
      return parseResourcePage(await orWithoutMethod(result, { resources: [] }));
    },
    async listTemplates(cursor, signal) {
      const result = session.request(pageCall('resources/templates/list', cursor), signal);
      return parseTemplatePage(await orWithoutMethod(result, { resourceTemplates: [] }));
    },
    async complete({ uriTemplate, variable, typed, earlier, signal }) {
      const params = {
        ref: { type: 'ref/resource', uri: uriTemplate },
        argument: { name: variable, value: typed },
        context: { arguments: earlier },
      };
      const result = session.request({ method: 'completion/complete', params }, signal);
      return parseSuggestions(await orWithoutMethod(result, { completion: { values: [] } }));
    },

    watchResource: async (uri, notify) => (offers?.subscribe ? subscribe({ uri, notify }) : undefined),
    watchLists: async (onChange) =>
      offers?.listChanged ? subscribe({ uri: undefined, notify: () => onChange() }) : undefined,
    close: () => session.link.end(),
  };
}

function describe({ client }: Session): ServerInfo {
  const { name, version, icons } = client.getServerVersion() ?? {};
  const { resources, completions } = client.getServerCapabilities() ?? {};
  const revision = client.getNegotiatedProtocolVersion() ?? '';
  return {
    name: name || undefined,
    version: version || undefined,
    icons,
    revision,
    hasResources: resources !== undefined,
    // The first revision had completion, but no capability to announce it.
    hasCompletions: completions !== undefined || revision < '2025-03-26',
  };
}

function pageCall(method: string, cursor: string | undefined): Call {
  const kinds = { [ERROR_CODES.invalidParams]: 'stale-cursor' } as const;
  return cursor === undefined ? { method, params: {} } : { method, params: { cursor }, kinds };
}

async function orWithoutMethod(result: Promise<object>, empty: object): Promise<object> {
  return result.catch((error: unknown) => {
    if (isFailure(error) && error.code === ERROR_CODES.methodNotFound) return empty;
    throw error;
  });
}
