import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { oneLine, plainMessage, plainPrompt } from '../base/escape';
import { cancelled, messageOf } from '../base/failure';
import { setPrompt } from './older-editors';

/** What a step rejects with when the user presses Back. */
class WentBack extends Error {}
export const BACK = Symbol('back');

/** For a step that has a Back button. */
export function orBack<T>(step: Promise<T>): Promise<T | typeof BACK> {
  return step.catch((error: unknown) => {
    if (error instanceof WentBack) return BACK;
    throw error;
  });
}

export interface Button extends vscode.QuickInputButton {
  readonly run: () => void;
}

export function button(icon: string, tooltip: string, run = (): void => undefined): Button {
  return { iconPath: new vscode.ThemeIcon(icon), tooltip, run };
}

export interface StepOptions {
  readonly title: string;
  readonly prompt?: string;
  readonly placeholder?: string;
  readonly position?: { readonly step: number; readonly of: number };
  readonly canGoBack?: boolean;
  readonly signal?: AbortSignal;
  /** Stands in the title bar. */
  readonly button?: Button;
}

export interface Option<T> extends vscode.QuickPickItem {
  readonly value: T;
}

/** Shows a quick input until `wire` finishes it. Escape rejects as cancelled. */
export function runStep<T>(
  input: vscode.QuickPick<vscode.QuickPickItem> | vscode.InputBox,
  { title, prompt, placeholder, position, canGoBack, signal, button }: StepOptions,
  wire: (finish: (result: T) => void) => void,
): Promise<T> {
  const hide = (): void => input.hide();
  return new Promise<T>((resolve, reject) => {
    signal?.throwIfAborted();
    Object.assign(input, {
      title: oneLine(title),
      placeholder: placeholder && oneLine(placeholder),
      ignoreFocusOut: true,
      buttons: [...(canGoBack ? [vscode.QuickInputButtons.Back] : []), ...input.buttons, ...(button ? [button] : [])],
    });
    setPrompt(input, prompt && plainPrompt(prompt));
    if (position && position.of > 1) Object.assign(input, { step: position.step, totalSteps: position.of });
    input.onDidTriggerButton((pressed) => {
      if (pressed === vscode.QuickInputButtons.Back) reject(new WentBack());
      else (pressed as Button).run();
    });
    input.onDidHide(() => reject(cancelled()));
    signal?.addEventListener('abort', hide);
    wire(resolve);
    input.show();
  }).finally(() => {
    signal?.removeEventListener('abort', hide);
    // By then the next step has taken its place, so that the box does not blink.
    setTimeout(() => close(input));
  });
}

/** The box stays on screen while it fades out. It no longer takes an answer then, so it offers none. */
function close(input: vscode.QuickPick<vscode.QuickPickItem> | vscode.InputBox): void {
  if ('items' in input) input.items = [];
  input.hide();
  input.dispose();
}

/** A button on a row runs, and chooses that row. */
export function choose<T>(
  items: readonly (Option<T> | vscode.QuickPickItem)[],
  options: StepOptions & { readonly active?: Option<T> | undefined },
): Promise<T> {
  const pick = vscode.window.createQuickPick<Option<T>>();
  pick.items = items as Option<T>[];
  pick.matchOnDescription = true;
  if (options.active) pick.activeItems = [options.active];
  return runStep<T>(pick, options, (finish) => {
    pick.onDidAccept(() => pick.selectedItems[0] && finish(pick.selectedItems[0].value));
    pick.onDidTriggerItemButton(({ item, button: pressed }) => {
      (pressed as Button).run();
      finish(item.value);
    });
  });
}

/** A string says why an answer will not do. A `remark` is on one that will. */
export type Check = string | { readonly remark: string };

/** `check` says what a selection comes to, or why it will not do. Enter with nothing ticked takes the active row. */
export function pickMany<T>(
  items: readonly Option<T>[],
  options: StepOptions & { readonly mayBeEmpty?: boolean },
  check: (values: T[]) => Check,
): Promise<T[]> {
  const pick = vscode.window.createQuickPick<Option<T>>();
  pick.canSelectMany = true;
  pick.items = items;
  pick.selectedItems = items.filter(({ picked }) => picked);
  const isAccepted = (chosen: readonly Option<T>[]): boolean => {
    const result = check(chosen.map(({ value }) => value));
    setPrompt(pick, plainPrompt(typeof result === 'string' ? result : result.remark));
    return typeof result !== 'string';
  };
  return runStep<T[]>(pick, options, (finish) => {
    isAccepted(pick.selectedItems);
    pick.onDidChangeSelection(isAccepted);
    pick.onDidAccept(() => {
      const chosen = pick.selectedItems.length > 0 || options.mayBeEmpty ? pick.selectedItems : pick.activeItems;
      if (isAccepted(chosen)) finish(chosen.map(({ value }) => value));
    });
  });
}

/** `check` is aborted when the text or a toggle changes, and its failure refuses the text. While the user types, it waits `pauseMs`. */
export function typeText(
  options: StepOptions & { readonly value?: string; readonly password?: boolean; readonly pauseMs?: number },
  check: (text: string, signal: AbortSignal) => Check | undefined | Promise<Check | undefined> = () => undefined,
  box = vscode.window.createInputBox(),
): Promise<string> {
  const { Info } = vscode.InputBoxValidationSeverity;
  box.value = options.value ?? '';
  box.password = options.password ?? false;
  let checking = new AbortController();
  const isAccepted = async ({ isFinal }: { isFinal: boolean }): Promise<boolean> => {
    checking.abort();
    checking = new AbortController();
    const { signal } = checking;
    const checked = async (): Promise<Check | undefined> => {
      // An empty box is not refused before the user has pressed Enter.
      if (!isFinal && box.value === '') return undefined;
      if (!isFinal && options.pauseMs) await sleep(options.pauseMs, undefined, { signal });
      return check(box.value, signal);
    };
    const result = await checked().catch(messageOf);
    if (signal.aborted) return false;
    box.validationMessage =
      typeof result === 'object'
        ? { message: plainPrompt(result.remark), severity: Info }
        : result && plainPrompt(result);
    return typeof result !== 'string';
  };
  return runStep<string>(box, options, (finish) => {
    box.onDidChangeValue(() => isAccepted({ isFinal: false }));
    box.onDidTriggerButton(() => isAccepted({ isFinal: false }));
    box.onDidAccept(async () => (await isAccepted({ isFinal: true })) && finish(box.value));
  }).finally(() => checking.abort());
}

/** A modal question with a button for each answer that has a label. Rejects as cancelled where none is pressed. */
export async function decide<Answer extends string>(
  message: string,
  detail: string,
  labels: Readonly<Record<Answer, string | false>>,
): Promise<Answer> {
  const buttons = (Object.keys(labels) as Answer[]).flatMap((answer) => {
    const title: string | false = labels[answer];
    return title === false ? [] : { title, answer };
  });
  const pressed = await vscode.window.showWarningMessage(plainMessage(message), { modal: true, detail }, ...buttons);
  if (pressed === undefined) throw cancelled();
  return pressed.answer;
}

/** Resolves with the label that was pressed. */
export function confirm(message: string, detail: string, ...labels: string[]): Promise<string> {
  return decide(message, detail, Object.fromEntries(labels.map((label) => [label, label])));
}
