import * as vscode from 'vscode';

// Editors made from VS Code, such as Cursor, are months behind it. What is newer than our engine is used only from here.

const RELEASE = Number(vscode.version.split('.')[1]);
const SINCE = { promptOfPick: 108, toggles: 109, iconOfPanel: 110, keysInPick: 114, copilotAsDefault: 143 };
/** `QuickInputButtonLocation.Input` */
const INSIDE_THE_BOX = 3;

/** In 1.99 a quick pick takes Enter for itself, with any modifier. Those between that and 1.114 are untried. */
export const HAS_KEYS_IN_PICK = RELEASE >= SINCE.keysInPick;

type QuickInput = vscode.QuickPick<vscode.QuickPickItem> | vscode.InputBox;

const titles = new WeakMap<QuickInput, { readonly own: string; readonly shown: string }>();

/** The line under the box. Where a quick pick has none, it follows the title. */
export function setPrompt(input: QuickInput, prompt: string | undefined): void {
  if (RELEASE >= SINCE.promptOfPick || !('items' in input)) {
    Object.assign(input, { prompt });
    return;
  }
  const last = titles.get(input);
  const own = last && last.shown === input.title ? last.own : (input.title ?? '');
  input.title = [own, prompt].filter(Boolean).join(' — ');
  titles.set(input, { own, shown: input.title });
}

/** A button that is on or off. Where the editor has no such buttons, it stands in the title bar and shows a tick. */
export class Toggle<Button extends vscode.QuickInputButton> {
  readonly #state: { checked: boolean };

  /** Make it before listening to the input's buttons, so that it has changed by then. */
  constructor(
    input: QuickInput,
    readonly button: Button,
    checked = false,
  ) {
    const state = (this.#state = { checked });
    if (RELEASE >= SINCE.toggles) {
      Object.assign(button, { location: INSIDE_THE_BOX, toggle: state });
      return;
    }
    const { iconPath: own } = button;
    const showTick = (): unknown =>
      Object.assign(button, { iconPath: state.checked ? new vscode.ThemeIcon('check') : own });
    showTick();
    input.onDidTriggerButton((pressed) => {
      if (pressed !== button) return;
      state.checked = !state.checked;
      showTick();
      input.buttons = [...input.buttons];
    });
  }

  get isChecked(): boolean {
    return this.#state.checked;
  }
}

export function setPanelIcon(panel: vscode.WebviewPanel, icon: string): void {
  if (RELEASE >= SINCE.iconOfPanel) Object.assign(panel, { iconPath: new vscode.ThemeIcon(icon) });
}

/** An image for a tool's result, or a word in its place. The oldest typings know only parts of text. */
export function imagePart(bytes: Uint8Array, mimeType: string): vscode.LanguageModelTextPart {
  const { LanguageModelDataPart: parts } = vscode as unknown as {
    LanguageModelDataPart?: { image(...args: unknown[]): vscode.LanguageModelTextPart };
  };
  return parts?.image(bytes, mimeType) ?? new vscode.LanguageModelTextPart('[This editor cannot pass on the image.]');
}

/** An editor with an assistant of its own may leave out the API for chat and its models. */
export function hasChatApi(): boolean {
  const { lm } = vscode as { lm?: Partial<typeof vscode.lm> };
  return [lm?.registerTool, lm?.onDidChangeChatModels].every(Boolean);
}

/** Whether a new chat is a Copilot session, and not a Local one. No API says which kind is open. */
export function copilotSessionsAreDefault(): boolean {
  const chat = vscode.workspace.getConfiguration('chat');
  if (chat.get('editor.localAgent.enabled') === false) return true;
  // An editor without the setting is from before Copilot sessions, or from after Local ones.
  return chat.get<boolean>('defaultToCopilotHarness') ?? RELEASE >= SINCE.copilotAsDefault;
}
