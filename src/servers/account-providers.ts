import type { TokenRequest } from '../base/connection';

export interface AccountProvider {
  /** Of one of VS Code's built-in authentication providers. */
  readonly id: 'github' | 'microsoft';
  readonly label: string;
  /** What the token allows. */
  readonly permissions: readonly string[];
  /** What to ask the provider for: the permissions, and its own options. */
  readonly scopes: readonly string[];
}

const GITHUB = /^https:\/\/github\.com\/login\/oauth\/?$/;
const MICROSOFT = /^https:\/\/login\.microsoftonline\.com\/([\w.-]+)(?:\/v2\.0)?\/?$/;
/** Asked for no scope, the provider would hand over any session that it has, however much that allows. */
const LEAST_GITHUB_PERMISSIONS = ['read:user'];

/** Which of the editor's accounts can serve a request, if any. */
export function accountProviderFor({ issuer, scopes }: TokenRequest): AccountProvider | undefined {
  // The providers take such scopes as options, with which a server could choose the client that signs in.
  const asked = scopes.filter((scope) => !/^VSCODE_/i.test(scope));
  if (GITHUB.test(issuer)) {
    const permissions = asked.length > 0 ? asked : LEAST_GITHUB_PERMISSIONS;
    return { id: 'github', label: 'GitHub', permissions, scopes: permissions };
  }
  const tenant = MICROSOFT.exec(issuer)?.[1];
  // Without a scope, the token would be for Microsoft Graph, and not for the server.
  if (tenant === undefined || asked.length === 0) return undefined;
  return { id: 'microsoft', label: 'Microsoft', permissions: asked, scopes: [...asked, `VSCODE_TENANT:${tenant}`] };
}
