import { expect, vi } from 'vitest';
import type { Editor } from './editor';
import { EDITOR, PATIENTLY } from './launch';

const COPILOT = 'GitHub.copilot-chat';

/** Copilot Chat, which turns chips into a prompt, is not part of VS Code 1.114 or earlier. */
export const HAS_COPILOT = EDITOR.version === '1.139';

interface Prompt {
  text: string;
  imageTypes: string[];
  tools: string[];
}

/** The chat view, talking to the driver's recording model. */
export class Chat {
  #drafts = 0;
  #draft = '';

  constructor(private readonly editor: Editor) {}

  get #input() {
    return this.editor.page.locator('.interactive-input-part');
  }

  get chips() {
    return this.#input.locator('.chat-attached-context-attachment:not(.implicit)');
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
  }

  /** Starts an empty chat with a half-typed question, and returns that question. */
  async startDraft() {
    this.#draft = `half-typed question ${++this.#drafts}?`;
    const model = HAS_COPILOT && { modelSelector: { vendor: 'recorder' } };
    await this.editor.command('workbench.action.chat.newChat');
    await this.editor.command('workbench.action.chat.open', { query: this.#draft, isPartialQuery: true, ...model });
    await expect.poll(() => this.draftText()).toBe(this.#draft);
    while ((await this.chips.count()) > 0) await this.chips.first().locator('.codicon-close').click();
    await this.#forgetRemovedChips();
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

  /** Sends the draft, and returns the last that the model received. */
  async send(): Promise<Prompt> {
    await this.#input.locator('.view-lines').click();
    await this.editor.page.keyboard.press('Enter');
    await this.editor.page.locator('.interactive-response').getByText('Recorded.').waitFor({ timeout: 120_000 });
    // Chat also asks the model for a title, without tools.
    const prompts = await this.editor.driver.call<Prompt[]>('prompts');
    return prompts.findLast(({ text, tools }) => tools.length > 0 && text.includes(this.#draft))!;
  }
}
