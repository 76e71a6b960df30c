import * as vscode from 'vscode';
import { messageOf } from '../base/failure';
import type { Pattern } from '../base/jobs';
import { patternProblem } from '../content/pattern';
import { button, type Check, runStep, showCheck, type StepOptions } from './quick-input';
import { Toggle } from './older-editors';

const DEBOUNCE_MS = 250;

/** Asks for text or a regular expression. `preview` says what it would find. */
export function askPattern(
  options: StepOptions,
  preview: (pattern: Pattern, signal: AbortSignal) => Promise<Check>,
): Promise<Pattern> {
  const box = vscode.window.createInputBox();
  const byCase = new Toggle(
    box,
    button('case-sensitive', 'Match Case', () => checkSoon()),
  );
  const byRegExp = new Toggle(
    box,
    button('regex', 'Use Regular Expression', () => checkSoon()),
  );
  box.buttons = [byCase.button, byRegExp.button];
  let checking = new AbortController();
  let timer: NodeJS.Timeout | undefined;

  const stop = (): void => {
    clearTimeout(timer);
    checking.abort();
  };
  const checked = async (): Promise<Pattern | undefined> => {
    stop();
    checking = new AbortController();
    const { signal } = checking;
    const pattern = { source: box.value, matchCase: byCase.isChecked, isRegExp: byRegExp.isChecked };
    const problem = patternProblem(pattern);
    const check = problem
      ? { message: problem, isValid: false }
      : await preview(pattern, signal).catch((error: unknown) => ({ message: messageOf(error), isValid: false }));
    if (signal.aborted) return undefined;
    showCheck(box, check);
    return check.isValid ? pattern : undefined;
  };
  const checkSoon = (): void => {
    stop();
    if (box.value === '') showCheck(box, undefined);
    else timer = setTimeout(() => void checked(), DEBOUNCE_MS);
  };
  return runStep<Pattern>(box, options, (finish) => {
    box.onDidChangeValue(checkSoon);
    box.onDidAccept(() => void checked().then((pattern) => pattern && finish(pattern)));
  }).finally(stop);
}
