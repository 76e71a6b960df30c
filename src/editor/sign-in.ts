import type { Server } from '../servers/server';
import { whileShowingProgress } from './progress';

export async function signIn({ session }: Server): Promise<void> {
  await whileShowingProgress(`Signing in to ${session.server.name}`, (signal) => session.signIn(signal));
}
