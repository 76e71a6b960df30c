import * as vscode from 'vscode';
import type { Accounts, AskForClient } from '../../base/connection';
import { oneLine } from '../../base/escape';
import { accountProviderFor } from '../../servers/account-providers';
import { decide, typeText } from '../quick-input';

export const askForClient: AskForClient = async ({ issuer, redirectUrl }, signal) => {
  const step = { title: `Sign in at ${new URL(issuer).host}`, signal };
  const prompt = `Register an OAuth client there with the redirect address ${redirectUrl} and enter its ID.`;
  const id = await typeText({ ...step, placeholder: 'Client ID', prompt }, (text) =>
    text.trim() ? undefined : 'Enter the client ID.',
  );
  const secret = await typeText({
    ...step,
    placeholder: 'Client secret',
    prompt: 'Leave it empty if the client has none.',
    password: true,
  });
  return { id: id.trim(), secret: secret.trim() || undefined };
};

export const editorAccounts: Accounts = {
  async choose(request, host) {
    const provider = accountProviderFor(request);
    if (!provider) return undefined;
    const { id, label, permissions, scopes } = provider;
    // The editor's own consent names only this extension, and is asked once for all servers.
    const detail =
      `${host} can then act as you, with these permissions:\n\n` +
      `${permissions.map((permission) => oneLine(permission)).join(', ')}\n\nGo on only if you trust that host.`;
    const message = `Send a token of your ${label} account to ${host}?`;
    const answer = await decide(message, detail, { account: `Use ${label} Account`, own: 'Use My Own Client ID' });
    if (answer === 'own') return undefined;
    const options = { createIfNone: true, clearSessionPreference: true } as const;
    return (await vscode.authentication.getSession(id, scopes, options)).account.id;
  },

  async token(request, accountId) {
    const provider = accountProviderFor(request);
    if (!provider) return undefined;
    const account = (await vscode.authentication.getAccounts(provider.id)).find(({ id }) => id === accountId);
    if (!account) return undefined;
    return (await vscode.authentication.getSession(provider.id, provider.scopes, { account, silent: true }))
      ?.accessToken;
  },
};
