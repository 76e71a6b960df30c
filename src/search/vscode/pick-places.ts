import type { App } from '../../app';
import type { Where } from '../passages/search-places';
import type { ContextSet } from '../../sets/set-library';
import { plainLabel } from '../../base/escape';
import { Failure } from '../../base/failure';
import { counted } from '../../base/wording';
import { Server } from '../../servers/server';
import { WORKSPACE } from '../../servers/workspace/workspace';
import { type Option, pickMany } from '../../editor/quick-input';

/** Asks where questions look, and remembers the answer. */
export async function pickPlaces({ places }: Pick<App, 'places'>): Promise<Where> {
  const { servers, sets } = await places.offered();
  if (servers.length + sets.length === 0)
    throw new Failure('not-found', 'There is no server to search. Add one first.');
  const last = await places.remembered();
  const options: Option<Server | ContextSet>[] = [
    ...servers.map((server) => ({
      label: `$(${server.key === WORKSPACE.key ? 'root-folder' : 'server'}) ${plainLabel(server.name)}`,
      description: plainLabel(server.session.server.source),
      picked: last?.servers.includes(server),
      value: server,
    })),
    ...sets.map((set) => ({
      label: `$(layers) ${plainLabel(set.name)}`,
      description: `a set of ${counted(set.items.length, 'item')}`,
      picked: last?.sets.some(({ key }) => key === set.key),
      value: set,
    })),
  ];
  const step = { title: 'Where should questions look?', placeholder: 'Choose servers or sets' };
  const remark = 'Their resources are read, and searched on this machine. The choice is kept for this workspace.';
  const chosen = await pickMany(options, step, ({ length }) => (length > 0 ? { remark } : remark));
  const where = {
    servers: chosen.filter((each) => each instanceof Server),
    sets: chosen.flatMap((each) => (each instanceof Server ? [] : each)),
  };
  await places.remember(where);
  return where;
}

/** Those that were chosen before, or else the workspace and the only server. With more servers, it asks. */
export async function usualPlaces(app: Pick<App, 'places'>): Promise<Where> {
  const { servers } = await app.places.offered();
  const isPlain = servers.length > 0 && servers.filter(({ key }) => key !== WORKSPACE.key).length <= 1;
  return (await app.places.remembered()) ?? (isPlain ? { servers, sets: [] } : pickPlaces(app));
}
