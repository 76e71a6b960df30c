import * as z from 'zod';
import type { Item, ResourceBrowserApi } from '../api';
import { checkServer } from './authors/check/check-server';
import { whereOf } from './authors/check/problems';
import type { ContentItem } from './content/item';
import { Failure, toFailure } from './base/failure';
import { joinScopes, scopeOfServer } from './search/scope';
import type { App } from './app';

const passagesInput = z.object({
  query: z.string(),
  servers: z.array(z.string()),
  limit: z.int().min(1).max(1000).default(10),
});

function withKind<Args extends unknown[], T>(call: (...args: Args) => Promise<T>): (...args: Args) => Promise<T> {
  return (...args) =>
    call(...args).catch((error: unknown) => {
      throw toFailure(error);
    });
}

/** For other extensions. They get copies, so that nothing they do changes what the user sees or attaches. */
export function createApi(app: Pick<App, 'passages' | 'registry' | 'inspector'>): ResourceBrowserApi {
  const { passages, registry, inspector } = app;
  const describe = async (item: ContentItem): Promise<Item> => {
    const { sha256, findings } = await inspector.inspect(item);
    const { uri, kind, mimeType, size } = item;
    const body = kind === 'text' && { text: item.text };
    return { uri, kind, mimeType, size, sha256, ...body, findings: structuredClone([...findings]) };
  };
  return {
    servers: withKind(async () =>
      (await registry.all()).map(({ session: { server, state } }) => {
        const unusable = server.unusable && (server.unusable.reason === 'disabled' ? 'disabled' : 'broken');
        return { id: server.id, name: server.name, source: server.source, state: unusable ?? state };
      }),
    ),
    list: withKind(async (server) => {
      const { resources, templates, findings } = await (await registry.find(server)).lists.load({ interactive: true });
      return {
        resources: resources.entries.map(({ uri, name }) => ({ uri, name })),
        templates: templates.entries.map(({ uriTemplate, name }) => ({ uriTemplate, name })),
        complete: resources.isComplete && templates.isComplete,
        findings: structuredClone(resources.failure ? [...resources.findings, ...findings] : findings),
      };
    }),
    check: withKind(async (server) => {
      const { session } = await registry.find(server);
      const { groups } = await checkServer(session, inspector, { signal: new AbortController().signal });
      return {
        problems: groups.flatMap(({ rule, severity, problems }) =>
          problems.map((problem) => ({
            rule,
            severity,
            message: `${whereOf(problem)}: ${problem.message}`,
            ...(problem.uri !== undefined && { uri: problem.uri }),
          })),
        ),
      };
    }),
    passages: withKind(async (query, options) => {
      const input = passagesInput.safeParse({ ...options, query }).data;
      if (!input) throw new Failure('not-found', 'This takes a question and { servers: ["…"], limit?: 1 to 1000 }.');
      const servers = await Promise.all(input.servers.map((name) => registry.find(name)));
      const { signal } = new AbortController();
      // The result has no place for a server that failed, so that fails the call.
      const found = await passages.search('user', async (search) => {
        const { reading } = search;
        reading.add(await joinScopes(await Promise.all(servers.map((server) => scopeOfServer(server, 'all', signal)))));
        await reading.read('changed', signal);
        const first = await search.find(input.query, input.limit);
        if (first.length > 0 || reading.keptSince === undefined) return first;
        await reading.read('unsure', signal);
        return search.find(input.query, input.limit);
      });
      return found.map(({ resource, headings, startLine, endLine, text }) => ({
        server: input.servers[servers.indexOf(resource.server)] ?? resource.server.name,
        uri: resource.uri,
        ...(headings.length > 0 && { heading: headings.at(-1) }),
        startLine,
        endLine,
        text,
      }));
    }),
    read: withKind(async (server, uri, options) => {
      const { reader, ask } = await registry.find(server);
      const content = await reader.read(uri, {
        interactive: true,
        refresh: options?.refresh,
        ask,
        mayRunLookup: true,
      });
      const items: Item[] = [];
      for (const item of content.items) items.push(await describe(item));
      return { items, findings: content.findings };
    }),
  };
}
