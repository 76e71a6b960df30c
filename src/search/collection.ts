import { Emitter } from '../base/emitter';
import { joinedRequests, type ResourceRequest } from '../delivery/request';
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

/** What the user gathers in one search, in their order. It passes from Search Resources to Find Passages. */
export class Collection {
  readonly #changed = new Emitter();
  readonly onDidChange = this.#changed.event;
  items: readonly Collected[] = [];

  /** Undefined while it is empty. */
  get request(): ResourceRequest | undefined {
    return this.items.length > 0 ? joinedRequests(this.items.map(({ request }) => request)) : undefined;
  }

  /** What would add nothing to the request is not listed again. */
  add(added: readonly Collected[]): void {
    const sizeOf = ({ targets = [], leftOut = [] }: Partial<ResourceRequest> = {}): number =>
      targets.length + leftOut.length;
    for (const each of added) {
      const requests = [...this.items, each].map(({ request }) => request);
      if (sizeOf(joinedRequests(requests)) > sizeOf(this.request)) this.items = [...this.items, each];
    }
    this.#changed.fire();
  }

  remove(removed: Collected): void {
    this.items = this.items.filter((each) => each !== removed);
    this.#changed.fire();
  }
}
