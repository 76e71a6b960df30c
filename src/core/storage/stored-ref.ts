import { createHmac, randomBytes } from 'node:crypto';
import * as z from 'zod';
import { Failure } from '../model/failure';
import { maskUri } from '../model/mask';
import { refKey, type ResourceRef } from '../model/resource';

/** The shape of `vscode.SecretStorage`. */
export interface Vault {
  get(key: string): PromiseLike<string | undefined>;
  store(key: string, value: string): PromiseLike<void>;
  delete(key: string): PromiseLike<void>;
}

/** A reference that may be stored in the clear: `uri` is masked, and `seal` names the secret that holds the real one. */
export const storedRef = z.object({ server: z.string(), uri: z.string(), seal: z.string().optional() });
export type StoredRef = z.infer<typeof storedRef>;

export function isSameStoredRef(a: StoredRef, b: StoredRef): boolean {
  return a.server === b.server && a.uri === b.uri && a.seal === b.seal;
}

/** Whether a stored reference stands for this resource, as far as can be told without the vault. */
export function standsFor(sealed: StoredRef, { server, uri }: ResourceRef): boolean {
  return sealed.server === server && sealed.uri === (sealed.seal === undefined ? uri : maskUri(uri));
}

/** Keeps the credentials in URIs out of pins, history and saved previews. */
export class UriSecrets {
  #salt: Promise<string> | undefined;

  constructor(private readonly vault: Vault) {}

  async seal({ server, uri }: ResourceRef): Promise<StoredRef> {
    const masked = maskUri(uri);
    if (masked === uri) return { server, uri };
    this.#salt ??= this.#loadSalt();
    const seal = createHmac('sha256', await this.#salt)
      .update(refKey({ server, uri }))
      .digest('hex')
      .slice(0, 32);
    await this.vault.store(`uri/1/${seal}`, uri);
    return { server, uri: masked, seal };
  }

  async open({ server, uri, seal }: StoredRef): Promise<ResourceRef> {
    const real = seal === undefined ? uri : await this.vault.get(`uri/1/${seal}`);
    if (real !== undefined) return { server, uri: real };
    throw new Failure('not-found', `The credentials in ${uri} are no longer stored. Open it from its server again.`);
  }

  async #loadSalt(): Promise<string> {
    const salt = (await this.vault.get('uri/1/salt')) ?? randomBytes(32).toString('hex');
    await this.vault.store('uri/1/salt', salt);
    return salt;
  }
}
