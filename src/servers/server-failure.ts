import type { Failure } from '../base/failure';
import type { Server } from './server';

/** Undefined while it is tried again. */
export function failureOf({ session, lists: { catalog } }: Server): Failure | undefined {
  const isBusy = session.state === 'connecting' || catalog.isLoading;
  return session.failure ?? (isBusy ? undefined : catalog.resources.failure);
}
