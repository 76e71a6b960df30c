import * as vscode from 'vscode';
import type { ApprovalQuestion, InputQuestion } from '../../config/starting/launch-host';
import { oneLine, plainLabel, plainPrompt } from '../../base/escape';
import { openAtLine } from '../open-file';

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

export async function askInput({ server, id, input }: InputQuestion, signal: AbortSignal): Promise<string | undefined> {
  const cancellation = new vscode.CancellationTokenSource();
  const cancel = (): void => cancellation.cancel();
  signal.addEventListener('abort', cancel);
  // The source comes first, so that a workspace's server cannot pass for one of the user's.
  const common = { title: oneLine(`${server.source}: MCP server "${server.name}"`), ignoreFocusOut: true };
  const request = input.description ?? id;
  try {
    if (input.type !== 'pickstring') {
      const options = { ...common, prompt: plainPrompt(request), value: input.default, password: input.password };
      return await vscode.window.showInputBox(options, cancellation.token);
    }
    const items = input.options
      .map(({ label, value }) => ({
        value,
        label: plainLabel(label ?? value),
        description: label && plainLabel(value),
      }))
      .sort((a, b) => Number(b.value === input.default) - Number(a.value === input.default));
    return (await vscode.window.showQuickPick(items, { ...common, placeHolder: oneLine(request) }, cancellation.token))
      ?.value;
  } finally {
    signal.removeEventListener('abort', cancel);
    cancellation.dispose();
  }
}
