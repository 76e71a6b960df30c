import * as vscode from 'vscode';
import type { ApprovalQuestion, InputQuestion } from '../../config/starting/launch-host';
import { plainLabel } from '../../base/escape';
import { openAtLine } from '../open-file';
import { choose, typeText } from '../quick-input';

export async function askApproval(question: ApprovalQuestion): Promise<boolean | 'all'> {
  const { message, detail, location, together } = question;
  const review = together ? [`Review All ${together.count}…`] : [];
  const choice = await vscode.window.showWarningMessage(
    message,
    { modal: true, detail },
    'Start',
    ...review,
    'Open File',
  );
  if (choice === 'Open File' && location) await openAtLine(location);
  if (!together || choice !== review[0]) return choice === 'Start';
  const agreed = await vscode.window.showWarningMessage(
    together.message,
    { modal: true, detail: together.detail },
    'Approve All',
  );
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
