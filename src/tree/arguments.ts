import * as z from 'zod';
import { entriesIn } from '../servers/catalog/folders';
import { parseArgument } from '../editor/commands';
import { someOf } from '../base/wording';
import { settings } from '../editor/platform/settings';
import { whileShowingProgress } from '../editor/progress';
import { scopeOfRequest } from '../search/passages/search-places';
import { joinScopes, type Scope, scopeOfServers } from '../search/scope';
import { reportLeftOut } from '../delivery/vscode/reviewer';
import { setUser } from '../sets/vscode/set-user';
import { fillTemplate } from '../editor/fill-template';
import type { App } from '../app';
import { joinedRequests, type ResourceRequest } from '../delivery/request';
import type { SetUser } from '../sets/set-reader';
import { type Target, targetOfStored } from '../servers/target';
import { isTreeRow, type TreeRow } from './tree-row';

const resource = z.object({ server: z.string(), uri: z.string() });

/** A command on a row also gets the selection, when the row is part of it. */
export function rowsIn(row: unknown, selection: unknown): TreeRow[] {
  return (Array.isArray(selection) && selection.includes(row) ? (selection as unknown[]) : [row]).filter(isTreeRow);
}

type Needs = Pick<App, 'registry' | 'bookmarks' | 'uriSecrets' | 'setReader'>;

async function requestOfRow(app: Needs, row: TreeRow, user: SetUser): Promise<ResourceRequest> {
  switch (row.type) {
    case 'resource':
    case 'branch':
      return { targets: entriesIn(row.node).map(({ uri }) => ({ server: row.server, uri, mayRunLookup: false })) };
    case 'skill':
    case 'directory': {
      const { server } = row;
      const files = await user.progress('Listing', (signal) =>
        row.type === 'skill'
          ? server.skills.filesOf(row.skill, { interactive: true, signal })
          : server.skills.filesUnder(row.entry.uri, { interactive: true, signal }),
      );
      return { targets: files.map(({ uri }) => ({ server, uri, mayRunLookup: false })) };
    }
    case 'server': {
      const { resources } = await row.server.lists.load({ interactive: true });
      return { targets: resources.entries.map(({ uri }) => ({ server: row.server, uri, mayRunLookup: false })) };
    }
    case 'template': {
      const empty = { uriTemplate: row.entry.uriTemplate, values: new Map<string, string>() };
      return { targets: [await fillTemplate(row.server, empty, app.bookmarks)] };
    }
    case 'pin':
      return { targets: [await targetOfStored(app, row.pin.ref, { mayRunLookup: true })] };
    case 'pins':
      return app.setReader.requestForPins();
    case 'set':
      return app.setReader.requestFor(row.set, user);
    case 'setItem':
      return app.setReader.requestFor(row.set, user, [row.item]);
    default:
      return { targets: [] };
  }
}

/** What rows stand for: all that is in a folder or a set, and the resource that the user makes of a template. */
export async function requestOfRows(
  app: Needs,
  rows: readonly TreeRow[],
  user = setUser('Attach'),
): Promise<ResourceRequest> {
  const requests: ResourceRequest[] = [];
  for (const row of rows) requests.push(await requestOfRow(app, row, user));
  return joinedRequests(requests);
}

/** For a command that attaches nothing. What is missing is named at once. */
export async function targetsOfRows(app: Needs, rows: readonly TreeRow[]): Promise<readonly Target[]> {
  const { targets, leftOut = [] } = await requestOfRows(app, rows, setUser('Read'));
  if (targets.length === 0 && leftOut[0]) throw leftOut[0].failure;
  void reportLeftOut(leftOut);
  return targets;
}

/** What the rows stand for, as the tree would show it. */
export async function scopeOfRows(app: Needs, rows: readonly TreeRow[]): Promise<Scope> {
  const servers = rows.flatMap((row) => (row.type === 'server' ? row.server : []));
  const others = rows.filter(({ type }) => type !== 'server');
  return joinScopes([
    scopeOfRequest(await requestOfRows(app, others, setUser('Read'))),
    await whileShowingProgress('Listing', (signal) => scopeOfServers(servers, settings.get('tree.audience'), signal)),
  ]);
}

export function nameOfRows(rows: readonly TreeRow[]): string {
  const nameOf = (row: TreeRow): string => {
    if ('set' in row) return row.set.name;
    if (!('server' in row)) return 'the pins';
    return row.type === 'server' ? row.server.name : `a part of ${row.server.name}`;
  };
  return someOf([...new Set(rows.map(nameOf))]);
}

/** `{server, uri}`, or an array of them. */
export async function targetsOfArgument({ registry }: Pick<App, 'registry'>, argument: unknown): Promise<Target[]> {
  const refs = parseArgument(z.array(resource), [argument].flat(), '{ "server": "…", "uri": "…" }');
  const requests = refs.map(async ({ server, uri }) => ({
    targets: [{ server: await registry.find(server), uri, mayRunLookup: true }],
  }));
  return [...joinedRequests(await Promise.all(requests)).targets];
}
