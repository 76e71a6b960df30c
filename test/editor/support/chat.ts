import { afterAll, beforeAll, expect, vi } from 'vitest';
import { type Agent, CopilotService, type Prompt } from './copilot-service';
import type { Editor } from './editor';
import { EDITOR, PATIENTLY } from './launch';

const COPILOT = 'GitHub.copilot-chat';
const COPILOT_SESSIONS = {
  'chat.defaultToCopilotHarness': true,
  'chat.allowAnonymousAccess': true,
  'chat.agentHost.unsafeTestToken': 'none',
  'chat.agentHost.claudeAgent.enabled': false,
  'chat.agentHost.githubMcpServer.enabled': false,
};

/** Copilot Chat, without which no message reaches a model, is not part of code-server 4.114 or earlier. */
export const HAS_COPILOT = Number(EDITOR.version.split('.')[1]) >= 139;
/** code-server 4.151 lacks the program that runs them. */
export const HAS_COPILOT_SESSIONS = EDITOR.version === '1.139';

/** Reads each chip as an agent can: whole, or else by the ranges that its contents name. */
export function* readingChips(prompt: Prompt): ReturnType<Agent<Prompt & { reads: string[] }>> {
  const reads: string[] = [];
  for (const [, path] of prompt.text.matchAll(/^\* (.+) \(\d+ lines?\)$/gm)) {
    const whole = yield { name: 'view', input: { path } };
    if (!whole.startsWith('File too large')) {
      reads.push(whole);
      continue;
    }
    const contents = yield { name: 'view', input: { path, view_range: [1, 20] } };
    for (const range of /fits in one read: (.*)/.exec(contents)?.[1].match(/\d+-\d+/g) ?? []) {
      reads.push(yield { name: 'view', input: { path, view_range: range.split('-').map(Number) } });
    }
  }
  return { ...prompt, text: [prompt.text, ...reads].join('\n'), reads };
}

/** The chat view, on a model that records what it is sent. */
class Chat {
  #drafts = 0;
  #draft = '';

  /** Without a `service`, its sessions are Local ones, on the driver's model. */
  constructor(
    private readonly editor: Editor,
    private readonly service: CopilotService | undefined,
  ) {}

  get #input() {
    return this.editor.page.locator('.interactive-input-part');
  }

  get chips() {
    return this.#input.locator('.chat-attached-context-attachment:not(.implicit)');
  }

  /** The button that lets a tool run, or that refuses it. The editor asks in the session or in a dialog. */
  confirmation(agrees: boolean) {
    const buttons = this.editor.page.locator(':is(.interactive-session, .monaco-dialog-box) .monaco-button:visible');
    return buttons.filter({ hasText: agrees ? /^(Allow|Yes)/ : /^(Skip|Cancel)/ }).first();
  }

  /** A new profile has Copilot Chat disabled. Turning the AI features back on enables it, with no sign-in. */
  async enableCopilot() {
    const { editor } = this;
    const state = () => editor.driver.call('extensionState', COPILOT);
    // Nothing tells when the editor has acted on a switch, so it is thrown until it has had its effect.
    for (let disabled = true; !disabled || (await state()) === 'absent'; disabled = !disabled) {
      await editor.configure('chat.disableAIFeatures', disabled);
      await editor.page.waitForTimeout(2000);
    }
    await vi.waitUntil(async () => (await state()) === 'active', PATIENTLY);
    if (!this.service) return;
    await editor.driver.call('offerDefaultModel');
    // A new chat is a Copilot session only once the program behind those has started.
    await vi.waitUntil(async () => {
      await editor.command('workbench.action.chat.open');
      await editor.command('workbench.action.chat.newChat');
      return /\bCopilot\b/.test(await this.#input.innerText());
    }, PATIENTLY);
  }

  /** Starts an empty chat with a half-typed question, and returns that question. */
  async startDraft(question = `half-typed question ${++this.#drafts}?`) {
    this.#draft = question;
    const model = HAS_COPILOT && !this.service && { modelSelector: { vendor: 'recorder' } };
    await this.editor.command('workbench.action.chat.newChat');
    await this.editor.command('workbench.action.chat.open', { query: this.#draft, isPartialQuery: true, ...model });
    await expect.poll(() => this.draftText()).toBe(this.#draft);
    while ((await this.chips.count()) > 0) await this.chips.first().locator('.codicon-close').click();
    if (!this.service) await this.#forgetRemovedChips();
    return this.#draft;
  }

  /** The extension cannot see a chip being removed, and would count it against the next test's budget. */
  async #forgetRemovedChips() {
    const clearing = this.editor.command('mcpResources.clearAttachments');
    await this.editor.dialog.getByRole('button', { name: 'Clear' }).click();
    await clearing;
  }

  async draftText() {
    return (await this.#input.locator('.view-lines').innerText()).replace(/\s+/g, ' ').trim();
  }

  async attach(...resources: { server: string; uri: string }[]) {
    await this.editor.command('mcpResources.attach', resources);
    await this.chips.first().waitFor();
  }

  /** Sends the draft of a Copilot session, which `agent` answers. */
  async converse<Result>(agent: Agent<Result>): Promise<Result> {
    const result = this.service!.play(agent);
    await this.#submit();
    return result;
  }

  /** Sends the draft, and returns what the model got of it and of its chips. */
  async send(): Promise<Prompt> {
    if (this.service) return this.converse(readingChips);
    await this.#submit();
    // Chat also asks the model for a title, without tools.
    const prompts = await this.editor.driver.call<Prompt[]>('prompts');
    return prompts.findLast(({ text, tools }) => tools.length > 0 && text.includes(this.#draft))!;
  }

  async #submit() {
    await this.#input.locator('.view-lines').click();
    await this.editor.page.keyboard.press('Enter');
    await this.editor.page.locator('.interactive-response').getByText('Recorded.').waitFor({ timeout: 120_000 });
  }
}

/** Chat in the window of `useEditor`, with Copilot sessions where the editor can run those. */
export function useChat(editor: Editor, sessions: 'copilot' | 'local' = 'copilot'): Chat {
  const service = sessions === 'copilot' && HAS_COPILOT_SESSIONS ? new CopilotService() : undefined;
  const chat = new Chat(editor, service);
  // Each Copilot session would start the servers of the editor's own file.
  if (service) editor.profile.serverFile = { path: 'home/.cursor/mcp.json', section: 'mcpServers' };
  editor.beforeStart = async () => {
    editor.profile.configure(service ? COPILOT_SESSIONS : { 'chat.defaultToCopilotHarness': false });
    if (!service) return {};
    await service.start();
    const addresses = ['VSCODE_AGENT_HOST_CAPI_URL_OVERRIDE', 'COPILOT_API_URL', 'COPILOT_DEBUG_GITHUB_API_URL'];
    const env = Object.fromEntries(addresses.map((name) => [name, service.origin]));
    return { env: { ...env, GITHUB_COPILOT_API_TOKEN: 'none' }, testMode: true };
  };
  beforeAll(async () => {
    if (HAS_COPILOT) await chat.enableCopilot();
  });
  afterAll(() => service?.stop());
  return chat;
}
