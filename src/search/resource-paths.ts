import { unescape } from 'node:querystring';
import { oneLine } from '../base/escape';
import { type Searchable, titleOfSearchable } from './scope';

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
