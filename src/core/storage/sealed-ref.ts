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
export const sealedRef = z.object({ server: z.string(), uri: z.string(), seal: z.string().optional() });
export type SealedRef = z.infer<typeof sealedRef>;

export function isSameSealed(a: SealedRef, b: SealedRef): boolean {
  return a.server === b.server && a.uri === b.uri && a.seal === b.seal;
}

/** Whether a stored reference stands for this resource, as far as can be told without the vault. */
export function standsFor(sealed: SealedRef, { server, uri }: ResourceRef): boolean {
  return sealed.server === server && sealed.uri === (sealed.seal === undefined ? uri : maskUri(uri));
}

/** Keeps the credentials in URIs out of pins, history and saved previews. */
export class Sealer {
  #salt: Promise<string> | undefined;

  constructor(private readonly vault: Vault) {}

  async seal({ server, uri }: ResourceRef): Promise<SealedRef> {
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

  async open({ server, uri, seal }: SealedRef): Promise<ResourceRef> {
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
