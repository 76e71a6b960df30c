import type { ConfiguredServer } from '../base/configured-server';
import { Failure } from '../base/failure';
import { someOf } from '../base/wording';

/** The block list errs on the side of blocking: any server of that name, and an id from before an edit too. */
export function isBlocked(server: ConfiguredServer, blockList: readonly string[]): boolean {
  const keys = [server.key, ...(server.otherKeys ?? [])];
  const blocks = (entry: string): boolean =>
    entry.toLowerCase() === server.name.toLowerCase() ||
    keys.some((key) => entry === key || entry.startsWith(`${key}#`));
  return blockList.some(blocks);
}

export function keptFromModels(name: string): Failure {
  return new Failure('denied', `The content of ${name} is kept from models.`, { needs: 'unblocking' });
}

/** Such a server starts, as it would in its own client. An agent's client may have withheld the variable from this program. */
export function unsetVariablesNote({ name, unsetVariables = [] }: ConfiguredServer): string | undefined {
  if (unsetVariables.length === 0) return undefined;
  return `${name} uses ${someOf(unsetVariables)}, which this program was not given. Set that, have the client pass it on, and restart.`;
}

/** An invitation is for one definition, wherever that has moved. Only the user's own servers can be invited by name. */
export function invites(entry: string, server: ConfiguredServer): boolean {
  const ids = [server, ...(server.movedFrom ?? [])].map(({ id }) => id);
  return ids.includes(entry) || (entry === server.name && server.scope !== 'workspace');
}

export function isOpenToAgents(
  server: ConfiguredServer,
  { invited, blocked }: { readonly invited: readonly string[]; readonly blocked: readonly string[] },
): boolean {
  return !server.unusable && !isBlocked(server, blocked) && invited.some((entry) => invites(entry, server));
}
