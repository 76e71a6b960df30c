import type { revoke } from './oauth/revoke';

export { connect } from './connect';
export { runHeaderHelper } from './header-helper';
export { fetchFromWeb, fetchIcon } from './web/fetch-from-web';

/** Loaded late, like all that needs the SDK. */
export const revokeSignIn: typeof revoke = async (...args) => (await import('./oauth/revoke')).revoke(...args);
