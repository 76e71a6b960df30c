import type { ConnectOptions } from '../../core/model/connection';
import { Failure } from '../../core/model/failure';
import type { RemoteLaunch } from '../../core/model/configured-server';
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
