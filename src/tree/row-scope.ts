import type { App } from '../app';
import { scopeOfRequest } from '../search/passages/search-places';
import { someOf } from '../base/wording';
import { joinScopes, type Scope, scopeOfServers } from '../search/scope';
import { requestOfRows } from './arguments';
import { settings } from '../editor/platform/settings';
import { setUser } from '../sets/vscode/set-user';
import type { TreeRow } from './tree-row';
import { whileShowingProgress } from '../editor/progress';

/** What the rows stand for, as the tree would show it. */
export async function scopeOfRows(
  app: Pick<App, 'registry' | 'bookmarks' | 'uriSecrets' | 'setReader'>,
  rows: readonly TreeRow[],
): Promise<Scope> {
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
