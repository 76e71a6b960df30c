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

const TITLES = { search: 'Search MCP resources', read: 'Read an MCP resource' };

function registerTool<Input>(
  name: keyof typeof TITLES,
  schema: z.ZodType<Input>,
  subjectOf: (input: Input) => string,
  run: (input: Input, signal: AbortSignal) => Promise<AgentAnswer>,
): vscode.Disposable {
  const title = TITLES[name];
  return vscode.lm.registerTool(`mcpResources_${name}`, {
    prepareInvocation({ input }) {
      const subject = oneLine(subjectOf(schema.parse(input)), 2000);
      // Chat renders these as Markdown, in which only a code block turns no address into a link.
      const message = new vscode.MarkdownString().appendCodeblock(subject.replaceAll('`', "'"), 'text');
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
  });
}

/** The tools are offered only while the user has invited agents to a server. */
export function registerAgentTools({ agents }: Pick<App, 'agents'>): vscode.Disposable {
  const offer = (): void => setContext('agentsAreInvited', settings.get('agent.servers').length > 0);
  offer();
  const wordingsOf = ({ query, alternatives }: z.output<typeof searchInput>): string =>
    [query, ...(alternatives ?? [])].join(' | ') || '(everything)';
  return vscode.Disposable.from(
    onDidChangeSetting('agent.servers', offer),
    registerTool('search', searchInput, wordingsOf, agents.search.bind(agents)),
    registerTool('read', readInput, ({ server, uri }) => `${server}: ${maskUri(uri)}`, agents.read.bind(agents)),
  );
}
