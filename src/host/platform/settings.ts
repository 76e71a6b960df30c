import * as vscode from 'vscode';
import * as z from 'zod';
import type { RequestLimits } from '../../core/model/connection';

const LONGEST_TIMER_MS = 2 ** 31 - 1;
const names = z
  .union([z.string().transform((name) => [name]), z.array(z.unknown())])
  .transform((list) => list.flatMap((name: unknown) => (typeof name === 'string' ? [name] : [])))
  .catch([]);

/** A value that the settings editor would reject counts as the default. */
const SCHEMAS = {
  requestTimeoutSeconds: z.number().positive().catch(30),
  maxResponseMegabytes: z.number().positive().catch(128),
  idleDisconnectMinutes: z.number().nonnegative().catch(10),
  'attach.tokenBudget': z.number().positive().catch(16_000),
  'attach.blockedServers': names,
  'agent.servers': names,
  'tree.sortBy': z.enum(['name', 'priority', 'lastModified', 'server']).catch('name'),
  'tree.audience': z.enum(['all', 'user', 'assistant']).catch('all'),
};
type Name = keyof typeof SCHEMAS;
type Value<N extends Name> = z.infer<(typeof SCHEMAS)[N]>;

const section = (): vscode.WorkspaceConfiguration => vscode.workspace.getConfiguration('mcpResources');

export function setting<N extends Name>(name: N): Value<N> {
  return SCHEMAS[name].parse(section().get(name)) as Value<N>;
}

/** Writes where the value in force comes from. */
export async function changeSetting<N extends Name>(name: N, value: Value<N>): Promise<void> {
  const isOfWorkspace = name !== 'agent.servers' && section().inspect(name)?.workspaceValue !== undefined;
  await section().update(name, value, !isOfWorkspace);
}

export function onDidChangeSetting(prefix: string, listener: () => void): vscode.Disposable {
  return vscode.workspace.onDidChangeConfiguration((event) => {
    if (event.affectsConfiguration(`mcpResources.${prefix}`)) listener();
  });
}

export function requestLimits(): RequestLimits {
  return {
    timeoutMs: Math.min(setting('requestTimeoutSeconds') * 1000, LONGEST_TIMER_MS),
    maxResponseBytes: Math.floor(setting('maxResponseMegabytes') * 2 ** 20),
  };
}

export function idleMs(): number {
  return Math.min(setting('idleDisconnectMinutes') * 60_000, LONGEST_TIMER_MS);
}

/** A workspace can add to the user's list, but not take from it. */
export function blockedServers(): string[] {
  const own = names.parse(section().inspect('attach.blockedServers')?.globalValue);
  return [...own, ...setting('attach.blockedServers')];
}

export function agentAccess(): { invited: string[]; blocked: string[] } {
  return { invited: setting('agent.servers'), blocked: blockedServers() };
}
