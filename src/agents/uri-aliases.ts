import { createHmac, randomBytes } from 'node:crypto';
import { Failure } from '../base/failure';
import type { Server } from '../servers/server';

/** Lets an agent name a URI without seeing the credentials in it. */
export class UriAliases {
  readonly #key = randomBytes(32);

  /** The masked URI, with a tag that tells it from others that differ only in their credentials. */
  aliasOf({ session }: Server, uri: string): string {
    const masked = session.maskUri(uri);
    if (masked === uri) return uri;
    const tag = createHmac('sha256', this.#key).update(uri).digest('hex').slice(0, 8);
    return masked.replace('***', `***${tag}`);
  }

  /** An agent has a URI from a search, as its alias, or from a label, merely masked. */
  async realUri(server: Server, given: string, signal: AbortSignal): Promise<string> {
    if (!given.includes('***')) return given;
    const { resources } = await server.lists.known(given, { interactive: true, signal });
    if (resources.find(given)) return given;
    const start = given.slice(0, given.indexOf('***'));
    const candidates = resources.entries.map(({ uri }) => uri).filter((uri) => uri.startsWith(start));
    const [real, ...others] = candidates.filter(
      (uri) => this.aliasOf(server, uri) === given || server.session.maskUri(uri) === given,
    );
    if (real !== undefined && others.length === 0) return real;
    const cause = real === undefined ? 'No listed resource has' : 'Several resources have';
    throw new Failure('not-found', `${cause} this masked URI. Search, and use the URI that the search gives.`);
  }
}
