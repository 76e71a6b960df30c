import * as vscode from 'vscode';
import type { SettingValue } from '../../config/settings';
import { plainLabel } from '../../base/escape';
import { changeSetting, settings } from '../../editor/platform/settings';
import type { AgentTerminals, RunningAgent } from './agent-terminals';
import { guarded } from '../../editor/commands';
import { button, choose, confirm, type Option } from '../../editor/quick-input';
import { chatProblem } from './chat';

type Kind = SettingValue<'attach.target'>;
export type Wanted = Kind | 'ask';
export type Recipient = 'chat' | 'clipboard' | RunningAgent;

const kindOf = (recipient: Recipient): Kind => (typeof recipient === 'string' ? recipient : 'terminal');

function agentOption(running: RunningAgent): Option<Recipient> {
  const { agent, terminal } = running;
  const position = vscode.window.terminals.indexOf(terminal) + 1;
  const description = plainLabel(`terminal ${position}, ${terminal.name}`);
  return { label: `$(terminal) ${agent.name}`, description, value: running };
}

async function pickRecipient(terminals: AgentTerminals, noChat: string | undefined): Promise<Recipient> {
  const options: Option<Recipient>[] = [
    ...(noChat === undefined ? [{ label: '$(comment-discussion) Chat', value: 'chat' as const }] : []),
    ...(await terminals.find()).map(agentOption),
    { label: '$(clippy) Clipboard', description: 'for any other assistant', value: 'clipboard' },
  ];
  const rows = options.map((option) => {
    const kind = kindOf(option.value);
    const makeDefault = (): void => void guarded(() => changeSetting('attach.target', kind));
    return kind === settings.get('attach.target')
      ? { ...option, description: [option.description, 'the default'].filter(Boolean).join(' · ') }
      : { ...option, buttons: [button('star-empty', 'Attach Here and Make It the Default', makeDefault)] };
  });
  const placeholder = 'Choose where it goes. The star makes that the default.';
  return choose(rows, { title: 'Attach To', prompt: noChat, placeholder });
}

async function pickAgent(terminals: AgentTerminals): Promise<Recipient> {
  const agents = await terminals.find();
  if (agents.length > 1) return choose(agents.map(agentOption), { title: 'Attach to Terminal Agent' });
  if (agents[0]) return agents[0];
  await confirm(
    'No agent is waiting in a terminal.',
    'Start Claude Code, Codex, Gemini CLI, Copilot CLI or OpenCode in the editor’s terminal. Or copy the content with its labels, and paste it into any assistant.',
    'Copy with Provenance',
  );
  return 'clipboard';
}

/** Where an attachment goes. It asks only where the wanted place is missing, or there are several. */
export async function recipientFor(wanted: Wanted, terminals: AgentTerminals): Promise<Recipient> {
  if (wanted === 'clipboard') return wanted;
  if (wanted === 'terminal') return pickAgent(terminals);
  const noChat = await chatProblem();
  return wanted === 'chat' && noChat === undefined ? wanted : pickRecipient(terminals, noChat);
}
