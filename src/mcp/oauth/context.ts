import type { ConnectOptions } from '../../base/connection';
import { Failure } from '../../base/failure';
import type { RemoteLaunch } from '../../base/configured-server';
import type { DiscoveryCache } from '../discovery-cache';
import type { Credentials } from './grant';

export interface OAuthContext {
  readonly launch: RemoteLaunch;
  readonly serverUrl: URL;
  readonly credentials: Credentials;
  readonly cache: DiscoveryCache;
  readonly options: ConnectOptions;
}

export function signInNeeded(message: string, cause?: unknown): Failure {
  return new Failure('denied', message, { needs: 'sign-in', cause });
}
