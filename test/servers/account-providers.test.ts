import { expect, test } from 'vitest';
import { accountProviderFor } from '../../src/servers/account-providers';

const GITHUB = 'https://github.com/login/oauth';
const CONTOSO = 'https://login.microsoftonline.com/contoso.test/v2.0';

test.each([
  [GITHUB, ['repo'], 'github', ['repo']],
  [GITHUB, [], 'github', ['read:user']],
  [CONTOSO, ['api://wiki/read'], 'microsoft', ['api://wiki/read', 'VSCODE_TENANT:contoso.test']],
  [CONTOSO, ['a', 'VSCODE_CLIENT_ID:theirs'], 'microsoft', ['a', 'VSCODE_TENANT:contoso.test']],
  [CONTOSO, [], undefined, undefined],
  ['https://github.com.example.test/login/oauth', ['repo'], undefined, undefined],
])('%s with %j is served by %s', (issuer, asked, id, scopes) => {
  const provider = accountProviderFor({ issuer, scopes: asked });
  expect([provider?.id, provider?.scopes]).toEqual([id, scopes]);
});
