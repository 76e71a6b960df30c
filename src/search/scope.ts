import { unescape } from 'node:querystring';
import { oneLine } from '../base/escape';
import { eachInSlices } from '../base/slices';
import { isFor } from '../servers/catalog/order';
import { Failure, toFailure } from '../base/failure';
import type { Audience } from '../base/resource';
import { counted } from '../base/wording';
import { titleOf } from '../content/naming';
import { distinctTargets, type LeftOut } from '../delivery/request';
import type { Server } from '../servers/server';
import type { Target } from '../servers/target';
import { sectionNamesIn } from '../content/selection';

/** A resource to search, or some sections of it. */
export type Searchable = Pick<Target, 'server' | 'uri' | 'selection' | 'note'>;
export type NotSearched = Pick<LeftOut, 'title' | 'failure'>;

/** What a search looks through, and what of the user's choice is already known to be out of its reach. */
export interface Scope {
  readonly resources: readonly Searchable[];
  readonly notSearched: readonly NotSearched[];
}

export function titleOfSearchable({ server, uri }: Searchable): string {
  return server.session.mask(titleOf(uri, server.lists.catalog.resources.find(uri)));
}

export function keyOfSearchable({ uri, selection }: Searchable): string {
  const sections = sectionNamesIn(selection);
  return sections ? `\n${JSON.stringify([uri, sections])}` : uri;
}

/** What several of them hold is searched once. */
export async function joinScopes(scopes: readonly Scope[]): Promise<Scope> {
  const notSearched = scopes.flatMap((scope) => scope.notSearched);
  const filled = scopes.filter(({ resources }) => resources.length > 0);
  if (filled.length <= 1) return { resources: filled[0]?.resources ?? [], notSearched };
  return { resources: await distinctTargets(filled.map(({ resources }) => resources)), notSearched };
}

/** All that a server lists for this audience. Fails where it cannot be listed. */
export async function scopeOfServer(server: Server, audience: Audience | 'all', signal: AbortSignal): Promise<Scope> {
  const listed = (await server.lists.current({ interactive: true, signal })).resources;
  const { entries } = listed;
  const resources: Searchable[] = [];
  await eachInSlices(entries, ({ uri, annotations }) => {
    if (isFor(audience, annotations)) resources.push({ server, uri });
  });
  const notSearched: NotSearched[] = [];
  if (!listed.isComplete) {
    const failure = new Failure('upstream', listed.findings[0]?.message ?? '');
    notSearched.push({ title: `The rest of ${server.name}`, failure });
  }
  if (resources.length < entries.length) {
    const failure = new Failure('denied', `The audience filter hides what is not for the ${audience}.`);
    notSearched.push({ title: `${counted(entries.length - resources.length, 'resource')} of ${server.name}`, failure });
  }
  return { resources, notSearched };
}

/** A server that fails is named, and does not cost the others. Alone, it fails the search. */
export async function scopeOfServers(
  servers: readonly Server[],
  audience: Audience | 'all',
  signal: AbortSignal,
): Promise<Scope> {
  const scopeOf = (server: Server): Promise<Scope> =>
    scopeOfServer(server, audience, signal).catch((error: unknown) => {
      if (signal.aborted || servers.length === 1) throw error;
      return { resources: [], notSearched: [{ title: server.name, failure: toFailure(error) }] };
    });
  return joinScopes(await Promise.all([...new Set(servers)].map(scopeOf)));
}

function folderOf(uri: string): string {
  return uri.slice(0, uri.lastIndexOf('/') + 1);
}

/** The longest start of the URIs that they all share and that ends with a slash. */
function sharedFolderOf(resources: readonly Searchable[]): string {
  let shared = folderOf(resources[0]?.uri ?? '');
  for (const { uri } of resources) {
    while (!uri.startsWith(shared)) shared = folderOf(shared.slice(0, -1));
  }
  return shared;
}

/** Names a resource by its title and by the folders that tell it from the others of its server, such as `api/README.md`. */
export function pathsAmong(resources: readonly Searchable[]): (resource: Searchable) => string {
  const sharedFolders = new Map<Searchable['server'], string>();
  return (resource) => {
    const { server, uri } = resource;
    const shared = sharedFolders.get(server) ?? sharedFolderOf(resources.filter((other) => other.server === server));
    sharedFolders.set(server, shared);
    // The URI is masked whole, since a part of a credential would not be recognised.
    const segments = server.session.maskUri(uri).split('/');
    const rest = segments.slice(shared.split('/').length - 1).join('/');
    const path = oneLine(unescape(rest.replace(/^[\w+.-]+:\/+/, '')));
    const title = titleOfSearchable(resource);
    if (!path.includes('/') || title.endsWith(path)) return title;
    return path.endsWith(title) ? path : `${title} (${path})`;
  };
}
