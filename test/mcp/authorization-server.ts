import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type RequestListener,
  type ServerResponse,
} from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export interface AuthorizationServer {
  readonly url: string;
  /** Overrides; `undefined` removes a field. */
  readonly metadata: Record<string, unknown>;
  readonly requests: { path: string; headers: IncomingHttpHeaders; params: Record<string, string> }[];
  /** With the scope of each. */
  readonly accessTokens: Map<string, string>;
  readonly refreshTokens: Map<string, string>;
  /** Makes the token endpoint answer 503. */
  down: boolean;
  /** It publishes OpenID's metadata, and not OAuth's. */
  isOpenIdOnly?: boolean;
}

/** Gives its origin. */
export async function serveOnLoopback(listener: RequestListener): Promise<string> {
  const server = createServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Approves every request at once, checks PKCE, and takes each code and refresh token only once. */
export async function startAuthorizationServer(): Promise<AuthorizationServer> {
  const codes = new Map<string, Record<string, string>>();

  function redeem({ code = '', code_verifier = '', refresh_token = '' }: Record<string, string>): string | undefined {
    const request = codes.get(code);
    const verified = request?.code_challenge === createHash('sha256').update(code_verifier).digest('base64url');
    const scope = verified ? (request.scope ?? '') : state.refreshTokens.get(refresh_token);
    codes.delete(code);
    state.refreshTokens.delete(refresh_token);
    return scope;
  }

  const url = await serveOnLoopback(async (request, response) => {
    const { pathname: path, search } = new URL(request.url ?? '', url);
    const body = await text(request);
    const params = path === '/register' ? JSON.parse(body) : Object.fromEntries(new URLSearchParams(body || search));
    state.requests.push({ path, headers: request.headers, params });
    const json = (status: number, value: object): unknown => response.writeHead(status).end(JSON.stringify(value));

    if (path === '/register') return json(201, { ...params, client_id: randomUUID() });
    if (path === '/authorize') {
      const code = randomUUID();
      codes.set(code, params);
      const location = `${params.redirect_uri}?${new URLSearchParams({ code, state: params.state, iss: url })}`;
      return response.writeHead(302, { location }).end();
    }
    if (path === '/revoke') {
      for (const tokens of [state.accessTokens, state.refreshTokens]) tokens.delete(params.token);
      return json(state.down ? 503 : 200, {});
    }
    if (path === '/token') {
      if (state.down) return json(503, {});
      const scope = redeem(params);
      if (scope === undefined) return json(400, { error: 'invalid_grant' });
      const [access_token, refresh_token] = [`token-${randomUUID()}`, `token-${randomUUID()}`];
      state.accessTokens.set(access_token, scope);
      state.refreshTokens.set(refresh_token, scope);
      return json(200, { access_token, refresh_token, token_type: 'Bearer' });
    }
    if (state.isOpenIdOnly && !path.includes('openid-configuration')) return json(404, {});
    return json(200, {
      issuer: url,
      jwks_uri: `${url}/keys`,
      subject_types_supported: ['public'],
      id_token_signing_alg_values_supported: ['RS256'],
      authorization_endpoint: `${url}/authorize`,
      token_endpoint: `${url}/token`,
      registration_endpoint: `${url}/register`,
      response_types_supported: ['code'],
      code_challenge_methods_supported: ['S256'],
      ...state.metadata,
    });
  });
  const state: AuthorizationServer = {
    url,
    metadata: {},
    requests: [],
    accessTokens: new Map(),
    refreshTokens: new Map(),
    down: false,
  };
  return state;
}

/** A wire server's `intercept` that lets only the authority's tokens through, and sends any other client to sign in. */
export function signInGuard(authority: AuthorizationServer) {
  return ({ url, headers }: Pick<IncomingMessage, 'url' | 'headers'>, response: ServerResponse) => {
    const resource = `http://${headers.host}/mcp`;
    if (url === '/mcp/about') return response.end(JSON.stringify({ resource, authorization_servers: [authority.url] }));
    if (authority.accessTokens.has(headers.authorization?.replace('Bearer ', '') ?? '')) return false;
    return response.writeHead(401, { 'www-authenticate': `Bearer resource_metadata="${resource}/about"` }).end();
  };
}
