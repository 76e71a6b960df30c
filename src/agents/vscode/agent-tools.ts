import * as vscode from 'vscode';
import type * as z from 'zod';
import { type AgentAnswer, readInput, searchInput } from '../agent-access';
import { failureText } from '../failure-text';
import type { App } from '../../app';
import { oneLine } from '../../base/escape';
import { maskUri } from '../../secrets/mask';
import { setContext } from '../../editor/commands';
import { onDidChangeSetting, settings } from '../../editor/platform/settings';
import { signalOf } from '../../editor/progress';
import { imagePart } from '../../editor/older-editors';

function tool<Input>(
  schema: z.ZodType<Input>,
  describe: (input: Input) => { title: string; subject: string },
  run: (input: Input, signal: AbortSignal) => Promise<AgentAnswer>,
): vscode.LanguageModelTool<unknown> {
  return {
    prepareInvocation({ input }) {
      const { title, subject } = describe(schema.parse(input));
      // Chat renders these as Markdown, in which only a code block turns no address into a link.
      const message = new vscode.MarkdownString().appendCodeblock(oneLine(subject, 2000).replaceAll('`', "'"), 'text');
      return { invocationMessage: title, confirmationMessages: { title: `${title}?`, message } };
    },
    async invoke({ input }, token) {
      try {
        const { text, images } = await run(schema.parse(input), signalOf(token));
        return new vscode.LanguageModelToolResult([
          new vscode.LanguageModelTextPart(text),
          ...images.map(({ bytes, mimeType }) => imagePart(bytes, mimeType)),
        ]);
      } catch (error) {
        throw new Error(failureText(error), { cause: error });
      }
    },
  };
}

/** The tools are offered only while the user has invited agents to a server. */
export function registerAgentTools({ agents }: Pick<App, 'agents'>): vscode.Disposable {
  const offer = (): void => setContext('agentsAreInvited', settings.get('agent.servers').length > 0);
  offer();
  return vscode.Disposable.from(
    onDidChangeSetting('agent.servers', offer),
    vscode.lm.registerTool(
      'mcpResources_search',
      tool(
        searchInput,
        ({ query, alternatives }) => ({
          title: 'Search MCP resources',
          subject: [query, ...(alternatives ?? [])].join(' | ') || '(everything)',
        }),
        (input, signal) => agents.search(input, signal),
      ),
    ),
    vscode.lm.registerTool(
      'mcpResources_read',
      tool(
        readInput,
        ({ server, uri }) => ({ title: 'Read an MCP resource', subject: `${server}: ${maskUri(uri)}` }),
        (input, signal) => agents.read(input, signal),
      ),
    ),
  );
}
