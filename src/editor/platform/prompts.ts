import * as vscode from 'vscode';
import type { Accounts, AskForClient } from '../../base/connection';
import { oneLine, plainLabel } from '../../base/escape';
import type { ApprovalQuestion, InputQuestion } from '../../config/starting/launch-host';
import { accountProviderFor } from '../../servers/account-providers';
import { openAtLine } from '../open-file';
import { choose, decide, typeText } from '../quick-input';

function askWith({ message, detail }: { message: string; detail: string }, ...labels: string[]): Thenable<unknown> {
  return vscode.window.showWarningMessage(message, { modal: true, detail }, ...labels);
}

export async function askApproval(question: ApprovalQuestion): Promise<boolean | 'all'> {
  const { location, together } = question;
  const review = together ? [`Review All ${together.count}…`] : [];
  const choice = await askWith(question, 'Start', ...review, 'Open File');
  if (choice === 'Open File' && location) await openAtLine(location);
  if (!together || choice !== review[0]) return choice === 'Start';
  const agreed = await askWith(together, 'Approve All');
  return agreed ? 'all' : askApproval(question);
}

export function askInput({ server, id, input }: InputQuestion, signal: AbortSignal): Promise<string | undefined> {
  // The source comes first, so that a workspace's server cannot pass for one of the user's.
  const step = { title: `${server.source}: MCP server "${server.name}"`, signal };
  const request = input.description ?? id;
  const dismissed = (): undefined => undefined;
  if (input.type !== 'pickstring') {
    return typeText({ ...step, prompt: request, value: input.default, password: input.password }).catch(dismissed);
  }
  const items = input.options
    .map(({ label, value }) => ({ value, label: plainLabel(label ?? value), description: label && plainLabel(value) }))
    .sort((a, b) => Number(b.value === input.default) - Number(a.value === input.default));
  return choose(items, { ...step, placeholder: request }).catch(dismissed);
}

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
