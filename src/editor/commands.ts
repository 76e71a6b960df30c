import * as vscode from 'vscode';
import type * as z from 'zod';
import { plainMessage } from '../base/escape';
import { Failure, toFailure } from '../base/failure';
import { maskText } from '../secrets/mask';
import { withRemedy } from './remedy';

type Handler = (...args: unknown[]) => unknown;

/** The one error boundary of all that the user sets off: a failure becomes a message, a cancellation nothing. */
export async function guarded(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    if (toFailure(error).kind === 'cancelled') return;
    void vscode.window.showErrorMessage(plainMessage(maskText(withRemedy(error))));
  }
}

/** Registers each as `mcpResources.<name>`. No command returns anything, because agents can run commands. */
export function registerCommands(handlers: Readonly<Record<string, Handler>>): vscode.Disposable {
  const register = ([name, handler]: [string, Handler]): vscode.Disposable =>
    vscode.commands.registerCommand(`mcpResources.${name}`, (...args: unknown[]) => guarded(() => handler(...args)));
  return vscode.Disposable.from(...Object.entries(handlers).map(register));
}

/** The argument of a public command. */
export function parseArgument<T>(schema: z.ZodType<T>, argument: unknown, shape: string): T {
  const { success, data } = schema.safeParse(argument);
  if (!success) throw new Failure('invalid-argument', `This command takes ${shape}, or no argument.`);
  return data;
}

export function setContext(name: string, value: boolean): void {
  void vscode.commands.executeCommand('setContext', `mcpResources.${name}`, value);
}
