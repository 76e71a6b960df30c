import pLimit from 'p-limit';
import * as vscode from 'vscode';
import type { App } from '../../app';
import { ChatDestinations } from '../chat-destination';
import { CHUNK_BYTES } from '../chunks';
import { LocalSession } from '../local-session';
import { copilotSessionsAreDefault } from '../../editor/older-editors';
import type { SettingValue } from '../../config/settings';
import { guarded } from '../../editor/commands';
import { changeSetting, settings } from '../../editor/platform/settings';
import { button, choose, confirm, decide, type Option } from '../../editor/quick-input';
import type { Attachment } from '../attachment-record';
import { refuseTooMany } from '../gather';
import { newsOf } from '../news';
import type { Group, Request } from '../request';
import { plainLabel, plainMessage } from '../../base/escape';
import type { Budget, Destination } from '../destination';
import { terminalDestination } from '../terminal-destination';
import { joined } from '../envelope';
import { digestOf } from '../../base/json-digest';
import { AgentTerminals, type RunningAgent } from './agent-terminals';
import { flash, whileShowingProgress } from '../../editor/progress';
import { addChips, chatModels, chatProblem, onDidSendChip } from './chat';
import { dialogReviewer, reportLeftOut } from './reviewer';

type Kind = SettingValue<'attach.target'>;
export type Wanted = Kind | 'ask';
type Recipient = 'chat' | 'clipboard' | RunningAgent;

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
async function recipientFor(wanted: Wanted, terminals: AgentTerminals): Promise<Recipient> {
  if (wanted === 'clipboard') return wanted;
  if (wanted === 'terminal') return pickAgent(terminals);
  const noChat = await chatProblem();
  return wanted === 'chat' && noChat === undefined ? wanted : pickRecipient(terminals, noChat);
}

/** Equal for a click and its double. */
function keyOf(request: Request, wanted: Wanted): string {
  if ('excerpts' in request) return digestOf([request.excerpts.map(({ item }) => item.provenance), wanted]);
  refuseTooMany(request.targets);
  return digestOf([request.targets.map((each) => ({ ...each, server: each.server.key, content: undefined })), wanted]);
}

/** With `earlier`, it offers the difference between that attachment and its sources. */
async function tell(news: string, earlier: Attachment | undefined): Promise<void> {
  const buttons = earlier ? ['Show the Difference'] : [];
  if (await vscode.window.showInformationMessage(plainMessage(news), ...buttons)) {
    await vscode.commands.executeCommand('mcpResources.compare', { id: earlier?.id });
  }
}

/** Attach and Attach To: the editor's destinations and questions, on the one way to a model. */
export class Attacher {
  readonly #chat: ChatDestinations;
  readonly #local: LocalSession;
  readonly #terminals: AgentTerminals;
  readonly #underWay = new Set<string>();
  /** Each action must see the chips of the one before it. */
  readonly #queue = pLimit(1);

  constructor(
    private readonly app: Pick<App, 'delivery' | 'history' | 'runJob' | 'log'>,
    subscriptions: vscode.ExtensionContext['subscriptions'],
  ) {
    const { history, log } = app;
    this.#chat = new ChatDestinations(addChips, history);
    this.#local = new LocalSession({ models: chatModels, ask: decide }, history, settings);
    this.#terminals = new AgentTerminals(log.error, subscriptions);
    const unsentPaths = (): string[] => this.#local.unsent.map(({ file }) => history.snapshots.pathOf(file));
    subscriptions.push(onDidSendChip(unsentPaths, () => void this.#local.forgetUnsent().catch(log.error)));
  }

  /** Only where Local sessions are the default. */
  get local(): LocalSession | undefined {
    return copilotSessionsAreDefault() ? undefined : this.#local;
  }

  async attach(request: Request, wanted: Wanted = settings.get('attach.target')): Promise<void> {
    const key = keyOf(request, wanted);
    if (this.#underWay.has(key)) return;
    this.#underWay.add(key);
    try {
      await this.#queue(async () => this.#deliver(request, await recipientFor(wanted, this.#terminals)));
    } finally {
      this.#underWay.delete(key);
    }
  }

  async #deliver(request: Request, recipient: Recipient): Promise<void> {
    const { group } = request;
    const earlier = group && this.app.history.lastOf(group.key);
    const destination = this.#destination(recipient, group);
    const { sent, envelopes, leftOut } = await this.app.delivery.deliver(request, destination);
    const news = await newsOf(envelopes, earlier);
    const sentences = [...news.sentences, ...(sent && group ? await group.onSent() : [])];
    if (sentences.length > 0) void tell(sentences.join(' '), news.hasChanged ? earlier : undefined);
    const nothing = `Nothing was ${recipient === 'clipboard' ? 'copied' : 'attached'}`;
    void reportLeftOut(leftOut, sent ? undefined : nothing);
  }

  #destination(recipient: Recipient, group: Group | undefined): Destination<unknown> {
    const reviewer = dialogReviewer(recipient === 'clipboard' ? 'Copy' : 'Attach', this.app.runJob);
    const budget = (): Budget => ({ tokens: settings.get('attach.tokenBudget') });
    const action = { reviewer, progress: whileShowingProgress, budget, group };
    if (recipient === 'chat') return this.#chat.open(action, this.local);
    if (recipient !== 'clipboard') return terminalDestination(recipient, this.app.history, action);
    return {
      ...action,
      method: 'copy',
      toChat: false,
      // A Copilot session makes a file of a long paste.
      chunkBytes: CHUNK_BYTES,
      async send(envelopes) {
        await vscode.env.clipboard.writeText(joined(envelopes));
        flash('Copied with provenance');
        return true;
      },
    };
  }
}
