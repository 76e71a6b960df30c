import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { AgentTerminal } from '../terminal-destination';
import { PasteMode } from '../terminal/paste';
import {
  agentOfCommandLine,
  agentOfProcess,
  foregroundCommands,
  type TerminalAgent,
} from '../terminal/terminal-agents';

const PROCESS_ID_PATIENCE_MS = 1000;

export interface RunningAgent extends AgentTerminal {
  readonly terminal: vscode.Terminal;
}

/** Finds the agents that run in the foreground of the editor's terminals. */
export class AgentTerminals {
  /** The commands that shell integration has seen start, and not end. */
  readonly #running = new WeakMap<
    vscode.Terminal,
    { execution: vscode.TerminalShellExecution; pasteMode: PasteMode }
  >();

  constructor(onError: (error: unknown) => void, subscriptions: vscode.ExtensionContext['subscriptions']) {
    subscriptions.push(
      vscode.window.onDidStartTerminalShellExecution(
        ({ terminal, execution }) => void this.#follow(terminal, execution).catch(onError),
      ),
      vscode.window.onDidEndTerminalShellExecution(({ terminal, execution }) => {
        if (this.#running.get(terminal)?.execution === execution) this.#running.delete(terminal);
      }),
    );
  }

  /** The active terminal's first. */
  async find(): Promise<RunningAgent[]> {
    const { terminals, activeTerminal } = vscode.window;
    const sorted = terminals.toSorted((a, b) => Number(b === activeTerminal) - Number(a === activeTerminal));
    const agents = await this.#agentsIn(sorted);
    return sorted.flatMap((terminal, index) => {
      const agent = agents[index];
      const pastesAsKeys = process.platform === 'win32';
      return agent
        ? { terminal, agent, pastesAsKeys, write: (input: string) => this.#write(terminal, agent, input) }
        : [];
    });
  }

  async #follow(terminal: vscode.Terminal, execution: vscode.TerminalShellExecution): Promise<void> {
    const pasteMode = new PasteMode();
    this.#running.set(terminal, { execution, pasteMode });
    for await (const output of execution.read()) pasteMode.see(output);
  }

  /** The system's list of processes sees through aliases and scripts, and knows what started before this window did. */
  async #agentsIn(terminals: readonly vscode.Terminal[]): Promise<(TerminalAgent | undefined)[]> {
    if (terminals.length === 0) return [];
    const pids = await Promise.all(terminals.map(processIdOf));
    const commandsOf = await foregroundCommands();
    return terminals.map((terminal, index) => {
      const running = this.#running.get(terminal);
      const pid = pids[index];
      if (terminal.exitStatus || (running && !running.pasteMode.isOn)) return undefined;
      const commands = commandsOf && pid ? commandsOf(pid) : [];
      if (commands.length > 0) return commands.map(agentOfProcess).find((agent) => agent !== undefined);
      return running && agentOfCommandLine(running.execution.commandLine.value, process.platform);
    });
  }

  async #write(terminal: vscode.Terminal, agent: TerminalAgent, input: string): Promise<boolean> {
    const [current] = await this.#agentsIn([terminal]);
    if (current !== agent) return false;
    terminal.sendText(input, false);
    terminal.show();
    return true;
  }
}

/** A terminal that has not been shown since a reload has no process yet, and its promise waits for one. */
function processIdOf(terminal: vscode.Terminal): Promise<number | undefined> {
  return Promise.race([terminal.processId, sleep(PROCESS_ID_PATIENCE_MS, undefined, { ref: false })]);
}
