import * as z from 'zod';
import { Failure, isFailure } from '../../base/failure';
import { someOf } from '../../base/wording';
import { joinScopes, type Scope, scopeOfServers } from '../scope';
import type { Registry } from '../../servers/registry';
import type { Server } from '../../servers/server';
import { type Store, StoredValue } from '../../base/store';
import type { Settings } from '../../config/settings';
import type { ResourceRequest } from '../../delivery/request';
import { isBlocked, keptFromModels } from '../../servers/access';
import type { ContextSet, SetLibrary } from '../../sets/set-library';
import type { SetReader, SetUser } from '../../sets/set-reader';

export const whereKeys = z.object({ servers: z.array(z.string()), sets: z.array(z.string()) });
export type WhereKeys = z.output<typeof whereKeys>;

/** Where the user wants a question to look. */
export interface Where {
  readonly servers: readonly Server[];
  readonly sets: readonly ContextSet[];
}

export function namesOf({ servers, sets }: Where): string {
  return someOf([...servers, ...sets].map(({ name }) => name));
}

export function keysOf({ servers, sets }: Where): WhereKeys {
  return { servers: servers.map(({ key }) => key), sets: sets.map(({ key }) => key) };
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
  async byKeys(keys: WhereKeys | undefined): Promise<Where | undefined> {
    const all = await this.#all();
    const servers = all.servers.filter((server) =>
      keys?.servers.some((key) => this.parts.registry.get(key) === server),
    );
    const sets = all.sets.filter(({ key }) => keys?.sets.includes(key));
    return servers.length + sets.length > 0 ? { servers, sets } : undefined;
  }

  async remembered(): Promise<Where | undefined> {
    return this.byKeys(await this.#chosen.read());
  }

  remember(where: Where): Promise<void> {
    return this.#chosen.write(keysOf(where));
  }

  /** In any letter case. A server comes before a set, so that a repository's set cannot take a server's place. */
  async named(names: readonly string[]): Promise<Where> {
    const all = await this.#all();
    const servers: Server[] = [];
    const sets: ContextSet[] = [];
    for (const name of names) {
      const isNamed = (each: { readonly name: string }): boolean => each.name.toLowerCase() === name.toLowerCase();
      if (all.servers.some(isNamed)) servers.push(...all.servers.filter(isNamed));
      else if (all.sets.some(isNamed)) sets.push(...all.sets.filter(isNamed));
      else {
        const known = someOf(
          [...all.servers, ...all.sets].map((each) => each.name),
          20,
        );
        throw new Failure(
          'not-found',
          `No server or set that can be searched is named "${name}". There are: ${known || 'none'}.`,
        );
      }
    }
    return { servers, sets };
  }

  /** Lists the servers, and asks for the approval of each set that needs it. For a model, a blocked server is not even started. */
  async scopeOf({ servers, sets }: Where, user: SetUser): Promise<Scope> {
    const { settings, setReader } = this.parts;
    const scopes: Scope[] = [];
    for (const set of sets) {
      try {
        scopes.push(scopeOfRequest(await setReader.requestFor(set, user)));
      } catch (error) {
        if (!isFailure(error) || error.kind === 'cancelled') throw error;
        scopes.push({ resources: [], notSearched: [{ title: set.name, failure: error }] });
      }
    }
    const blocked = servers.filter(
      ({ session }) => user.isForModel && isBlocked(session.server, settings.blockedServers),
    );
    scopes.push({
      resources: [],
      notSearched: blocked.map(({ name }) => ({ title: name, failure: keptFromModels(name) })),
    });
    const open = servers.filter((server) => !blocked.includes(server));
    const audience = settings.get('tree.audience');
    return joinScopes([...scopes, await user.progress('Listing', (signal) => scopeOfServers(open, audience, signal))]);
  }
}
