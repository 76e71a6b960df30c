import * as z from 'zod';
import { someOf } from '../../base/wording';
import { joinScopes, type Scope, scopeOfServers } from '../scope';
import type { Registry } from '../../servers/registry';
import type { Server } from '../../servers/server';
import { type Store, StoredValue } from '../../base/store';
import type { Settings } from '../../config/settings';
import { leftOutFor, type ResourceRequest } from '../../delivery/request';
import type { ContextSet, SetLibrary } from '../../sets/set-library';
import type { SetReader, SetUser } from '../../sets/set-reader';

const whereKeys = z.object({ servers: z.array(z.string()), sets: z.array(z.string()) });
type WhereKeys = z.output<typeof whereKeys>;

/** Where the user wants a question to look. */
export interface Where {
  readonly servers: readonly Server[];
  readonly sets: readonly ContextSet[];
}

export function namesOf({ servers, sets }: Where): string {
  return someOf([...servers, ...sets].map(({ name }) => name));
}

export function scopeOfRequest({ targets, leftOut = [] }: ResourceRequest): Scope {
  return { resources: targets, notSearched: leftOut };
}

interface Parts {
  readonly registry: Registry;
  readonly settings: Settings;
  readonly sets: SetLibrary;
  readonly setReader: SetReader;
}

/** The places, which are the servers and sets that a question can look through, and those that the user last chose in this workspace. */
export class SearchPlaces {
  readonly #chosen: StoredValue<WhereKeys>;

  constructor(
    store: Store,
    private readonly parts: Parts,
  ) {
    this.#chosen = new StoredValue(store, { area: 'workspace', key: 'searchPlaces', schema: whereKeys });
  }

  /** Without the servers that are known to have nothing to read. */
  async offered(): Promise<Where> {
    const { servers, sets } = await this.#all();
    return { servers: servers.filter(({ lists }) => !lists.hasNoResources), sets };
  }

  async #all(): Promise<Where> {
    const servers = (await this.parts.registry.sources()).filter(({ session }) => !session.server.unusable);
    return { servers, sets: await this.parts.sets.all() };
  }

  /** Undefined where none of them is there any more. */
  async remembered(): Promise<Where | undefined> {
    const keys = await this.#chosen.read();
    const all = await this.#all();
    const servers = all.servers.filter((server) =>
      keys?.servers.some((key) => this.parts.registry.get(key) === server),
    );
    const sets = all.sets.filter(({ key }) => keys?.sets.includes(key));
    return servers.length + sets.length > 0 ? { servers, sets } : undefined;
  }

  remember({ servers, sets }: Where): Promise<void> {
    return this.#chosen.write({ servers: servers.map(({ key }) => key), sets: sets.map(({ key }) => key) });
  }

  /** Lists the servers, and asks for the approval of each set that needs it. */
  async scopeOf({ servers, sets }: Where, user: SetUser): Promise<Scope> {
    const { settings, setReader } = this.parts;
    const scopes: Scope[] = [];
    for (const set of sets) {
      const request = await setReader.requestFor(set, user).catch((error: unknown) => leftOutFor(set.name, error));
      scopes.push(scopeOfRequest(request));
    }
    const audience = settings.get('tree.audience');
    return joinScopes([
      ...scopes,
      await user.progress('Listing', (signal) => scopeOfServers(servers, audience, signal)),
    ]);
  }
}
