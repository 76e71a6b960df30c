import { type Failure, toFailure } from '../model/failure';
import type { Intent } from './ports';
import type { Session } from './session';

/** Connects for one action over many resources: a server that would not start is not started again for each. */
export function batchConnector(): (session: Session, intent: Intent) => Promise<void> {
  const failures = new Map<Session, Failure>();
  return async (session, intent) => {
    const known = failures.get(session);
    if (known) throw known;
    await session.connect(intent).catch((error: unknown) => {
      failures.set(session, toFailure(error));
      throw error;
    });
  };
}
