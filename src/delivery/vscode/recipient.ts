import * as vscode from 'vscode';
import type { SettingValue } from '../../config/settings';
import { plainLabel } from '../../base/escape';
import { changeSetting, settings } from '../../editor/platform/settings';
import type { AgentTerminals, RunningAgent } from './agent-terminals';
import { choose, confirm, type Option, runStep } from '../../editor/quick-input';
import { chatProblem } from './chat';

type Kind = SettingValue<'attach.target'>;
export type Wanted = Kind | 'ask';
export type Recipient = 'chat' | 'clipboard' | RunningAgent;

const MAKE_DEFAULT: vscode.QuickInputButton = {
  iconPath: new vscode.ThemeIcon('star-empty'),
  tooltip: 'Attach Here and Make It the Default',
};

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
  const pick = vscode.window.createQuickPick<Option<Recipient>>();
  pick.items = options.map((option) =>
    kindOf(option.value) === settings.get('attach.target')
      ? { ...option, description: [option.description, 'the default'].filter(Boolean).join(' · ') }
      : { ...option, buttons: [MAKE_DEFAULT] },
  );
  const step = {
    title: 'Attach To',
    prompt: noChat,
    placeholder: 'Choose where it goes. The star makes that the default.',
  };
  const chosen = await runStep<{ recipient: Recipient; isDefault: boolean }>(pick, step, (finish) => {
    pick.onDidAccept(
      () => pick.selectedItems[0] && finish({ recipient: pick.selectedItems[0].value, isDefault: false }),
    );
    pick.onDidTriggerItemButton(({ item }) => finish({ recipient: item.value, isDefault: true }));
  });
  const { recipient, isDefault } = chosen as Exclude<typeof chosen, symbol>;
  if (isDefault) await changeSetting('attach.target', kindOf(recipient));
  return recipient;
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
