import { isUnder, type ListEntry, type ResourceEntry } from '../base/resource';
import { titleOf } from '../content/naming';
import type { Settings } from '../config/settings';
import { isOpenToAgents } from '../servers/access';
import type { Catalog } from '../servers/catalog/catalog';
import { isFor } from '../servers/catalog/order';
import type { Registry } from '../servers/registry';
import type { Server } from '../servers/server';
import type { SetMember } from '../sets/set-file';
import { isLookup } from '../tools/lookup-uri';
import type { Target } from '../servers/target';

/** What an agent may reach of one server: all of it, or only the members of some sets. */
export interface Opening {
  readonly server: Server;
  readonly members?: readonly SetMember[] | undefined;
}

/** The servers that the user has opened to chat's agents. */
export async function invitedServers(registry: Registry, settings: Settings): Promise<Opening[]> {
  const servers = await registry.sources();
  return servers
    .filter(({ session }) => isOpenToAgents(session.server, settings.agentAccess))
    .map((server) => ({ server }));
}

/** How much of a resource is open: undefined for none of it, and no `selection` for all. A prefix covers only what is listed. */
export function openPartOf({ server, members }: Opening, uri: string): Pick<Target, 'selection' | 'note'> | undefined {
  if (!members) return {};
  const entry = server.lists.catalog.resources.find(uri);
  const own = members.filter((each) =>
    each.prefix === undefined ? each.uri === uri : entry && isUnder(entry, each.prefix),
  );
  if (own.length === 0) return undefined;
  const sections = own.flatMap(({ section }) => section ?? []);
  const note = own.flatMap((each) => each.note ?? []).join(' ') || undefined;
  return sections.length === own.length ? { selection: { type: 'sections', names: sections }, note } : { note };
}

/** The resources and the templates that an agent may hear of. An unfiltered list is the catalog's own, which keeps its search index. */
export function openLists(
  opening: Opening,
  { resources, templates }: Catalog,
): [readonly ResourceEntry[], readonly ListEntry[]] {
  const forModels = <Entry extends ListEntry>(entries: readonly Entry[]): readonly Entry[] => {
    const isOffered = ({ annotations }: ListEntry): boolean => isFor('assistant', annotations);
    return entries.every(isOffered) ? entries : entries.filter(isOffered);
  };
  const { members } = opening;
  const fillable = forModels(templates.entries).filter(({ uriTemplate }) => !isLookup(uriTemplate));
  if (!members) return [forModels(resources.entries), fillable];
  const listed = forModels(resources.entries).filter(({ uri }) => openPartOf(opening, uri));
  const unlisted = new Set(members.flatMap(({ uri }) => (uri === undefined || resources.find(uri) ? [] : uri)));
  return [[...listed, ...[...unlisted].map((uri) => ({ uri, name: titleOf(uri, undefined) }))], []];
}
