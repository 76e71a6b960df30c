// The editor offers to move servers to Copilot's files. What the user stored for a server follows it to another file.
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { digestOf } from '../base/json-digest';
import { type Store, StoredValue } from '../base/store';
import type { Workspace } from './machine';
import { meaningOf, type ServerConfig } from './server-configs';

const MOST_SIGHTINGS = 1000;

const origin = z.object({ key: z.string(), id: z.string(), file: z.string() });
/** A server as it last stood under `key` in `file`. */
const sighting = origin.extend({
  /** Equal for two servers only if one may inherit from the other. */
  sameness: z.string(),
  earlierKeys: z.array(z.string()),
  /** Each place that this very definition has had before, the oldest first. */
  movedFrom: z.array(origin),
});
type Sighting = z.output<typeof sighting>;
const schema = z.object({ sightings: z.array(sighting) });

const isSamePlace = (a: Sighting, b: Sighting): boolean => a.key === b.key && a.file === b.file;

/** The scope and the workspace are part of the sameness, so that nothing passes between them. */
function sightingOf({ server, entry, folder }: ServerConfig, workspace: Workspace): Sighting | undefined {
  const { key, id, name, scope, locations } = server;
  if (!entry || !locations[0]) return undefined;
  const owner = scope === 'workspace' ? [workspace.file, (folder ?? workspace.folders[0])?.path] : folder?.path;
  const sameness = digestOf([name, scope, owner, meaningOf(entry)]).slice(0, 12);
  return { key, id, file: locations[0].file, sameness, earlierKeys: [], movedFrom: [] };
}

/** An edit of the definition keeps `earlierKeys` and resets `movedFrom`, since it keeps the key and changes the id. */
function withPast(now: Sighting, earlier: readonly Sighting[], present: readonly Sighting[]): Sighting {
  const here = earlier.find((each) => isSamePlace(each, now));
  const left = earlier.find(
    (each) => each.sameness === now.sameness && !present.some((other) => isSamePlace(other, each)),
  );
  const places = left ? [...left.movedFrom, { key: left.key, id: left.id, file: left.file }] : [];
  const keys = [...(here?.earlierKeys ?? []), ...(left ? [...left.earlierKeys, left.key] : [])];
  const movedFrom = here?.sameness === now.sameness ? here.movedFrom : places;
  return { ...now, earlierKeys: [...new Set(keys)], movedFrom };
}

/** The present servers first. Those that are gone stay, since a move may delete before it writes. */
function updated(earlier: readonly Sighting[], present: readonly Sighting[]): Sighting[] {
  const gone = earlier.filter(
    (old) => !present.some((each) => isSamePlace(each, old) || each.sameness === old.sameness),
  );
  return [...present.map((each) => withPast(each, earlier, present)), ...gone].slice(0, MOST_SIGHTINGS);
}

/** Remembers where each server stood, and tells a server that has moved where it came from. */
export async function followMoves(
  store: Store,
  configs: ServerConfig[],
  workspace: Workspace,
): Promise<ServerConfig[]> {
  const record = StoredValue.at(store, { area: 'global', key: 'config.sightings', schema });
  const seen = configs.map((config) => sightingOf(config, workspace));
  const present = seen.filter((each) => each !== undefined);
  let sightings = (await record.read())?.sightings ?? [];
  const isKnown = (now: Sighting): boolean =>
    isDeepStrictEqual(
      sightings.find((each) => isSamePlace(each, now)),
      withPast(now, sightings, present),
    );
  if (!present.every(isKnown)) {
    ({ sightings } = await record.update((stored) => ({
      sightings: updated(stored?.sightings ?? [], present),
    })));
  }
  return configs.map((config, index) => {
    const past = sightings.find((each) => seen[index] && isSamePlace(each, seen[index]));
    if (!past?.earlierKeys.length) return config;
    const otherKeys = [...(config.server.otherKeys ?? []), ...past.earlierKeys];
    return { ...config, server: { ...config.server, otherKeys, movedFrom: past.movedFrom } };
  });
}
