import { joinedRequests, keyOfTarget, type ResourceRequest } from '../delivery/request';
import { type Target, titleOfTarget } from '../servers/target';
import { isLookup } from '../tools/lookup-uri';

/** One row of what the user has collected: a resource, a passage or a set. */
export interface Collected {
  readonly title: string;
  readonly description: string;
  readonly request: ResourceRequest;
}

export function collectedOf(target: Target, part?: string): Collected {
  const { server, uri } = target;
  return {
    title: titleOfTarget(target) + (part === undefined ? '' : ` (${part})`),
    description: `${server.name} · ${isLookup(uri) ? 'lookup' : server.session.maskUri(uri)}`,
    request: { targets: [target] },
  };
}

/** A set counts beside its items, since it brings its notes and names what it lacks. */
function keysOf({ request: { targets, group } }: Collected): string[] {
  return [...targets.map(keyOfTarget), ...(group ? [group.key] : [])];
}

/** What the user gathers in one search, in their order. It passes from Search Resources to Find Passages. */
export class Collection {
  items: readonly Collected[] = [];

  request(): Promise<ResourceRequest> {
    return joinedRequests(this.items.map(({ request }) => request));
  }

  /** What is collected already is not listed again. */
  add(added: readonly Collected[]): void {
    const known = new Set(this.items.flatMap(keysOf));
    const items = [...this.items];
    for (const each of added) {
      const keys = keysOf(each);
      if (keys.some((key) => !known.has(key))) items.push(each);
      for (const key of keys) known.add(key);
    }
    this.items = items;
  }

  remove(removed: Collected): void {
    this.items = this.items.filter((each) => each !== removed);
  }
}
