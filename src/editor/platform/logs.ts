import * as vscode from 'vscode';
import { getOrMake } from '../../base/groups';
import { safeFileName } from '../../base/escape';
import { messageOf } from '../../base/failure';
import { maskText } from '../../secrets/mask';
import type { ConfiguredServer } from '../../base/configured-server';

/** A log for each server, one for the trace and one for errors. None appears in the Output panel before it has a line. */
export class Logs implements vscode.Disposable {
  readonly #channels = new Map<string, vscode.LogOutputChannel>();

  get trace(): vscode.LogOutputChannel {
    return this.#channel('trace', 'MCP Resources Trace');
  }

  readonly error = (error: unknown): void => this.#channel('errors', 'MCP Resources').error(maskText(messageOf(error)));

  of({ key, name, source }: ConfiguredServer): vscode.LogOutputChannel {
    // The editor names the log's file after the channel.
    return this.#channel(key, `MCP Resources: ${safeFileName(`${name} (${source})`)}`);
  }

  dispose(): void {
    for (const channel of this.#channels.values()) channel.dispose();
  }

  #channel(key: string, name: string): vscode.LogOutputChannel {
    return getOrMake(this.#channels, key, () => vscode.window.createOutputChannel(name, { log: true }));
  }
}
