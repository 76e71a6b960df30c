import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import * as z from 'zod';
import { Failure } from '../base/failure';
import { maskUri } from '../secrets/mask';
import type { ResourceRef } from '../base/resource';
import type { Store, StoredList } from '../base/store';

/** A reference that may be stored in the clear: `uri` is masked, and `seal` names the secret that holds the real one. */
export const storedRef = z.object({ server: z.string(), uri: z.string(), seal: z.string().optional() });
export type StoredRef = z.infer<typeof storedRef>;

export function isSameStoredRef(a: StoredRef, b: StoredRef): boolean {
  return a.server === b.server && a.uri === b.uri && a.seal === b.seal;
}

const secretKey = (seal: string): string => `uri/1/${seal}`;
/** Release 0.1.0 named a secret by a hash that all workspaces share, so another one may still need it. */
const isShared = (seal: string): boolean => /^[\da-f]+$/.test(seal);

/** Keeps the credentials in URIs out of stored lists. Each is in secret storage for as long as a list refers to it. */
export class UriSecrets {
  readonly #queue = pLimit(1);
  /** The real references, by seal. */
  readonly #refs = new Map<string, ResourceRef>();
  readonly #lists: (() => readonly StoredRef[])[] = [];
  #stored = new Set<string>();

  constructor(
    private readonly store: Store,
    private readonly onError: (error: unknown) => void,
  ) {}

  follow<Item>(list: StoredList<Item>, refsOf: (item: Item) => readonly StoredRef[]): void {
    this.#lists.push(() => list.items.flatMap(refsOf));
    list.onDidChange(() => void this.#queue(() => this.#synchronise()).catch(this.onError));
    void this.#queue(() => list.loaded).catch(this.onError);
  }

  /** `masked` is the URI as it may be shown. */
  async seal(ref: ResourceRef, masked = maskUri(ref.uri)): Promise<StoredRef> {
    const { server, uri } = ref;
    if (masked === uri) return { server, uri };
    await this.settled();
    const known = [...this.#refs].find(([, other]) => other.server === server && other.uri === uri);
    const seal = known?.[0] ?? randomUUID();
    this.#refs.set(seal, { server, uri });
    return { server, uri: masked, seal };
  }

  async open({ server, uri, seal }: StoredRef): Promise<ResourceRef> {
    if (seal === undefined) return { server, uri };
    const real = this.#refs.get(seal)?.uri ?? (await this.store.get('secret', secretKey(seal)));
    if (typeof real === 'string') return { server, uri: real };
    throw new Failure('not-found', `The credentials in ${uri} are no longer stored. Open it from its server again.`);
  }

  /** The real URI of a reference in one of the followed lists. */
  uriOf({ uri, seal }: StoredRef): string | undefined {
    return seal === undefined ? uri : this.#refs.get(seal)?.uri;
  }

  standsFor(stored: StoredRef, { server, uri }: ResourceRef): boolean {
    return stored.server === server && this.uriOf(stored) === uri;
  }

  /** Resolves when secret storage has caught up with the lists. */
  async settled(): Promise<void> {
    await this.#queue(() => this.#synchronise());
  }

  async #synchronise(): Promise<void> {
    const needed = new Set<string>();
    for (const { server, seal } of this.#lists.flatMap((refs) => refs())) {
      if (seal === undefined || needed.has(seal)) continue;
      needed.add(seal);
      if (this.#stored.has(seal)) continue;
      const known = this.#refs.get(seal);
      if (known) {
        await this.store.set('secret', secretKey(seal), known.uri);
        continue;
      }
      const uri = await this.store.get('secret', secretKey(seal));
      if (typeof uri === 'string') this.#refs.set(seal, { server, uri });
    }
    for (const seal of this.#stored) {
      if (!needed.has(seal) && !isShared(seal)) await this.store.set('secret', secretKey(seal), undefined);
    }
    this.#stored = needed;
  }
}
