import * as vscode from 'vscode';
import { plainMessage } from '../../core/model/escape';
import { toFailure } from '../../core/model/failure';
import { maskText } from '../../core/model/mask';

const PROGRESS_DELAY_MS = 700;

type Handler = (...args: unknown[]) => unknown;

/** The one error boundary of all that the user sets off: a failure becomes a message, a cancellation nothing. */
export async function guarded(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    const { kind, message } = toFailure(error);
    if (kind !== 'cancelled') void vscode.window.showErrorMessage(plainMessage(maskText(message)));
  }
}

/** Registers each as `mcpResources.<name>`. No command returns anything, because agents can run commands. */
export function registerCommands(handlers: Readonly<Record<string, Handler>>): vscode.Disposable {
  const register = ([name, handler]: [string, Handler]): vscode.Disposable =>
    vscode.commands.registerCommand(`mcpResources.${name}`, (...args: unknown[]) => guarded(() => handler(...args)));
  return vscode.Disposable.from(...Object.entries(handlers).map(register));
}

export function setContext(name: string, value: boolean): void {
  void vscode.commands.executeCommand('setContext', `mcpResources.${name}`, value);
}

export function signalOf(token: vscode.CancellationToken): AbortSignal {
  const controller = new AbortController();
  if (token.isCancellationRequested) controller.abort();
  token.onCancellationRequested(() => controller.abort());
  return controller.signal;
}

/** Shows progress with Cancel, but only once the work has proved slow. */
export async function whileShowingProgress<T>(
  title: string,
  work: (signal: AbortSignal, report: (message: string) => void) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  let shown: vscode.Progress<{ message: string }> | undefined;
  const result = work(controller.signal, (message) => shown?.report({ message }));
  const options = { title: plainMessage(title), location: vscode.ProgressLocation.Notification, cancellable: true };
  const timer = setTimeout(() => {
    void vscode.window.withProgress(options, (progress, token) => {
      shown = progress;
      token.onCancellationRequested(() => controller.abort());
      return Promise.allSettled([result]);
    });
  }, PROGRESS_DELAY_MS);
  try {
    return await result;
  } finally {
    clearTimeout(timer);
  }
}

export function flash(message: string): void {
  vscode.window.setStatusBarMessage(`$(check) ${message}`, 4000);
}
