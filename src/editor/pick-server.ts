import { plainLabel } from '../base/escape';
import { Failure } from '../base/failure';
import type { Server } from '../servers/server';
import { choose } from './quick-input';

export async function pickServer(servers: readonly Server[], title: string): Promise<Server> {
  if (servers.length === 0) throw new Failure('not-found', `${title}: there is no server to which this applies.`);
  const isStopped = ({ session }: Server): number => Number(session.state === 'stopped');
  const options = servers
    .toSorted((a, b) => isStopped(a) - isStopped(b))
    .map((server) => {
      const { state, server: configured } = server.session;
      const description = state === 'stopped' ? configured.source : `${configured.source} · ${state}`;
      return { label: plainLabel(configured.name), description: plainLabel(description), value: server };
    });
  return choose(options, { title, placeholder: 'Choose a server' });
}
