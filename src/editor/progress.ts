import * as vscode from 'vscode';
import { plainMessage } from '../base/escape';

const PROGRESS_DELAY_MS = 700;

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
  return result.finally(() => clearTimeout(timer));
}

export function flash(message: string): void {
  vscode.window.setStatusBarMessage(`$(check) ${message}`, 4000);
}
