import * as vscode from 'vscode';
import type { TemplateValues } from '../servers/target';
import type { Suggestions } from '../base/connection';
import { plainLabel, plainPrompt } from '../base/escape';
import { maskUri } from '../secrets/mask';
import { labelOf } from '../base/resource';
import type { Server } from '../servers/server';
import type { Bookmarks, TemplateAnswers } from '../servers/bookmarks';
import { type ValueChoice, valueChoices } from '../servers/templates/choices';
import { Suggester } from '../servers/templates/suggester';
import { UriTemplate, type Values, type Variable } from '../servers/templates/uri-template';
import { whileShowingProgress } from './progress';
import { BACK, type OrBack, runStep, type StepOptions } from './quick-input';

interface Step extends StepOptions {
  readonly variable: Variable;
  readonly initial: string;
  readonly recent: readonly string[];
  readonly uriWith: (value: string | undefined) => string;
  readonly suggest: (typed: string, signal: AbortSignal) => Promise<Suggestions>;
}

interface ValueItem extends vscode.QuickPickItem, ValueChoice {
  /** What the box held when the row was made. */
  readonly typed: string;
}

const CHOICE_STYLES: Record<ValueChoice['from'], { icon: string; description?: string }> = {
  typed: { icon: 'edit', description: 'as typed' },
  skip: { icon: 'debug-step-over' },
  empty: { icon: 'debug-step-over' },
  recent: { icon: 'history', description: 'recently used' },
  server: { icon: 'symbol-value' },
};

function labelOfChoice({ from, value = '' }: ValueChoice, { name }: Variable): string {
  if (from === 'skip') return `Skip ${name}`;
  return from === 'empty' ? `Leave ${name} empty` : value;
}

function noteOf(answer: Suggestions | undefined): string {
  if (!answer) return '  (the server could not make suggestions)';
  return answer.hasMore ? '  (type for more suggestions)' : '';
}

function askValue(step: Step): Promise<OrBack<string | undefined>> {
  const { variable } = step;
  const pick = vscode.window.createQuickPick<ValueItem>();
  let suggested: readonly string[] = [];
  let request = new AbortController();
  let note = '';

  // An earlier answer that stands in the box is there to be replaced, so it does not narrow the rows.
  let isEdited = false;
  const filter = (): string => (isEdited ? pick.value : '');
  const fitting = (values: readonly string[]): string[] =>
    values.filter((value) => value.toLowerCase().includes(filter().toLowerCase()));

  const showUri = (value: string | undefined): void => {
    pick.prompt = plainPrompt(step.uriWith(value) + note);
  };
  const showRows = (): void => {
    const typed = pick.value;
    const active = pick.activeItems.find((row) => row.typed === typed && row !== pick.items[0]);
    pick.items = valueChoices(variable, typed, fitting(step.recent), suggested).map((choice) => ({
      ...choice,
      typed,
      label: plainLabel(labelOfChoice(choice, variable)),
      description: CHOICE_STYLES[choice.from].description,
      iconPath: new vscode.ThemeIcon(CHOICE_STYLES[choice.from].icon),
      alwaysShow: true,
    }));
    const kept = pick.items.find(({ value }) => active && value === active.value) ?? pick.items[0];
    pick.activeItems = kept ? [kept] : [];
    showUri(kept?.value);
  };
  const ask = async (): Promise<void> => {
    request.abort();
    request = new AbortController();
    const { signal } = request;
    suggested = fitting(suggested);
    pick.busy = true;
    showRows();
    // The session has logged a failure, and the note below tells the user.
    const answer = await step.suggest(filter(), signal).catch(() => undefined);
    if (signal.aborted) return;
    suggested = answer?.values ?? [];
    note = noteOf(answer);
    pick.busy = false;
    showRows();
  };

  pick.value = step.initial;
  return runStep<string | undefined>(pick, step, (finish) => {
    pick.onDidChangeValue((typed) => {
      isEdited ||= typed !== step.initial;
      void ask();
    });
    pick.onDidChangeActive(([row]) => row && showUri(row.value));
    pick.onDidAccept(() => {
      // Enter can overtake the rows for the last keystroke.
      const row = pick.selectedItems.find(({ typed }) => typed === pick.value);
      if (row) finish(row.value);
      else if (pick.value === '' && variable.isOptional) finish(undefined);
      else if (pick.value !== '' || variable.mayBeEmpty) finish(pick.value);
    });
    void ask();
  }).finally(() => request.abort());
}

/** One step for each variable. `values` are offered again, to edit them. */
export async function fillTemplate(
  { key, session, lists }: Server,
  { uriTemplate, values: earlier }: TemplateValues,
  bookmarks: Bookmarks,
): Promise<{ uri: string; templateValues: TemplateValues }> {
  const template = new UriTemplate(uriTemplate);
  await whileShowingProgress(`Connecting to ${session.server.name}`, (signal) =>
    session.connect({ interactive: true, signal }),
  );
  const suggester = new Suggester(session, uriTemplate);
  const entry = lists.catalog.templates.find(uriTemplate);
  // A value can be a credential by its place alone, as in `db://{a}:{b}@host`.
  const answersOf = (values: Values): TemplateAnswers => {
    const uri = template.expand(values);
    const isMasked = (value = ''): boolean =>
      uri.includes(encodeURIComponent(value)) && !session.maskUri(uri).includes(encodeURIComponent(value));
    const shown = new Map([...values].map(([name, value]) => [name, isMasked(value) ? undefined : value]));
    return { server: key, template: maskUri(uriTemplate), values: shown };
  };
  const { variables } = template;
  const given = new Map(earlier);
  const before = (index: number): Values =>
    new Map(variables.slice(0, index).map(({ name }) => [name, given.get(name)]));

  let index = 0;
  for (let variable = variables[0]; variable; variable = variables[index]) {
    const { name, isOptional, isList } = variable;
    const values = before(index);
    const answer = await askValue({
      variable,
      title: `${session.server.name} · ${maskUri(entry ? labelOf(entry) : uriTemplate)}: ${name}`,
      placeholder: `Value for ${name}${isOptional ? ' (optional)' : ''}${isList ? ', or several with commas between them' : ''}`,
      position: { step: index + 1, of: variables.length },
      canGoBack: index > 0,
      initial: given.get(name) ?? '',
      recent: bookmarks.recentValues(answersOf(values), name),
      uriWith: (value) =>
        maskUri(template.expand(value === undefined && !isOptional ? values : new Map([...values, [name, value]]))),
      suggest: (typed, signal) => suggester.suggest(name, typed, values, signal),
    });
    if (answer !== BACK) {
      // What was chosen under the old value may not exist under the new one.
      const isChanged = given.has(name) && given.get(name) !== answer && earlier.size === 0;
      for (const later of isChanged ? variables.slice(index + 1) : []) given.delete(later.name);
      given.set(name, answer);
    }
    index += answer === BACK ? -1 : 1;
  }
  const values = before(variables.length);
  const uri = template.expand(values);
  bookmarks.noteAnswers(answersOf(values), uri);
  return { uri, templateValues: { uriTemplate, values } };
}
