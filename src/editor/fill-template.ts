import * as vscode from 'vscode';
import type { Target, TemplateValues } from '../servers/target';
import type { Suggestions } from '../base/connection';
import { plainLabel, plainPrompt } from '../base/escape';
import { maskedStart, maskText, maskUri } from '../secrets/mask';
import { labelOf, type VariableGuide } from '../base/resource';
import type { Server } from '../servers/server';
import type { Bookmarks, TemplateAnswers } from '../servers/bookmarks';
import { type ValueChoice, valueChoices } from '../servers/templates/choices';
import { Suggester } from '../servers/templates/suggester';
import { UriTemplate, type Values, type Variable } from '../servers/templates/uri-template';
import { setPrompt } from './older-editors';
import { whileShowingProgress } from './progress';
import { BACK, choose, type Option, orBack, runStep, type StepOptions } from './quick-input';

const MOST_CHOICES = 200;

interface Step extends StepOptions {
  readonly variable: Variable;
  readonly guide: VariableGuide | undefined;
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

function fittingValues(values: readonly string[], typed: string): string[] {
  return values.filter((value) => value.toLowerCase().includes(typed.toLowerCase()));
}

function askValue(step: Step): Promise<string | undefined> {
  const { variable, guide } = step;
  const pick = vscode.window.createQuickPick<ValueItem>();
  let suggested: readonly string[] = [];
  let request = new AbortController();
  let note = '';

  // An earlier answer that stands in the box is there to be replaced, so it does not narrow the rows.
  let isEdited = false;
  const filter = (): string => (isEdited ? pick.value : '');
  const fitting = (values: readonly string[]): string[] => fittingValues(values, filter());
  const verdictOn = (value: string): ReturnType<VariableGuide['accept']> => guide?.accept(value) ?? { value };

  const explain = (value: string | undefined): void => {
    const verdict = pick.items.length === 0 && pick.value !== '' ? verdictOn(pick.value) : undefined;
    const about = verdict && 'problem' in verdict ? verdict.problem : (guide?.description ?? '');
    setPrompt(pick, plainPrompt(guide ? maskedStart(about, 600) : step.uriWith(value) + note));
  };
  const showRows = (): void => {
    const typed = pick.value;
    const active = pick.activeItems.find((row) => row.typed === typed && row !== pick.items[0]);
    const choices = valueChoices(variable, typed, fitting(step.recent), suggested);
    const sound = choices.filter(({ value }) => value === undefined || 'value' in verdictOn(value));
    pick.items = sound.map((choice) => ({
      ...choice,
      typed,
      label: plainLabel(labelOfChoice(choice, variable)),
      description: CHOICE_STYLES[choice.from].description,
      iconPath: new vscode.ThemeIcon(CHOICE_STYLES[choice.from].icon),
      alwaysShow: true,
    }));
    const kept = pick.items.find(({ value }) => active && value === active.value) ?? pick.items[0];
    pick.activeItems = kept ? [kept] : [];
    explain(kept?.value);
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
    pick.onDidChangeActive(([row]) => row && explain(row.value));
    pick.onDidAccept(() => {
      // Enter can overtake the rows for the last keystroke.
      const row = pick.selectedItems.find(({ typed }) => typed === pick.value);
      const value = row ? row.value : pick.value;
      if (value === undefined || (value === '' && variable.isOptional)) finish(undefined);
      else if (value !== '' || variable.mayBeEmpty || row) {
        const verdict = verdictOn(value);
        if ('value' in verdict) finish(verdict.value);
      }
    });
    void ask();
  }).finally(() => request.abort());
}

/** One filling of one template. */
class Filling {
  readonly #template: UriTemplate;
  readonly #suggester: Suggester;
  readonly #given: Map<string, string | undefined>;
  readonly #title: string;
  readonly #guideTo: (name: string) => VariableGuide | undefined;
  /** The variables that get a step each, and those that are asked on request. */
  readonly #steps: readonly Variable[];
  readonly #onRequest: readonly Variable[];

  constructor(
    private readonly server: Server,
    private readonly earlier: TemplateValues,
    private readonly bookmarks: Bookmarks,
  ) {
    const { uriTemplate, values } = earlier;
    const entry = server.lists.catalog.templates.find(uriTemplate);
    this.#template = new UriTemplate(uriTemplate);
    this.#suggester = new Suggester(server.session, uriTemplate);
    this.#given = new Map(values);
    this.#title = `${server.name} · ${entry ? labelOf(entry) : maskUri(uriTemplate)}`;
    this.#guideTo = (name) => entry?.guideTo?.(name);
    const { variables } = this.#template;
    this.#onRequest = entry?.guideTo ? variables.filter(({ isOptional }) => isOptional) : [];
    this.#steps = variables.filter((variable) => !this.#onRequest.includes(variable));
  }

  async run(): Promise<Target> {
    for (let index = 0; index < this.#steps.length + Math.sign(this.#onRequest.length);) {
      const variable = this.#steps[index];
      const outcome = await orBack(variable ? this.#step(variable, index) : this.#offerTheRest());
      index += outcome === BACK ? -1 : 1;
    }
    const values = this.#valuesBefore(undefined);
    const skipped = this.#onRequest.map(({ name }) => [name, undefined] as const);
    const uri = this.#template.expand(new Map([...skipped, ...values]));
    this.bookmarks.noteAnswers(this.#answersOf(values), uri);
    return { server: this.server, uri, templateValues: { ...this.earlier, values }, mayRunLookup: true };
  }

  async #step(variable: Variable, index: number): Promise<void> {
    const { name } = variable;
    const position = { step: index + 1, of: this.#steps.length };
    const answer = await this.#ask(variable, { position, canGoBack: index > 0 });
    // In a path, what was chosen under the old value may not exist under the new one. A lookup's values stand alone.
    const isChanged = !this.#guideTo(name) && this.#given.has(name) && this.#given.get(name) !== answer;
    for (const later of isChanged ? this.#steps.slice(index + 1) : []) this.#given.delete(later.name);
    this.#given.set(name, answer);
  }

  /** The last step of a template that describes its variables: read now, or give an optional value first. */
  async #offerTheRest(): Promise<void> {
    const step = { title: this.#title, placeholder: 'Run it, or add a value first', canGoBack: this.#steps.length > 0 };
    const run = { label: '$(play) Run', value: undefined };
    const separator = { label: 'optional values', kind: vscode.QuickPickItemKind.Separator };
    for (;;) {
      const rows = this.#onRequest.map((variable) => this.#rowOf(variable));
      const next = await choose<Variable | undefined>([run, separator, ...rows], step);
      if (!next) return;
      const answer = await orBack(this.#ask(next, { canGoBack: true }));
      if (answer !== BACK) this.#given.set(next.name, answer);
    }
  }

  #rowOf(variable: Variable): Option<Variable> {
    const guide = this.#guideTo(variable.name);
    const value = this.#given.get(variable.name);
    const otherwise = guide?.default && `default: ${guide.default}`;
    return {
      label: `$(${value === undefined ? 'add' : 'edit'}) ${plainLabel(maskText(guide?.title ?? variable.name))}`,
      description: plainLabel(maskText(value ?? otherwise ?? '')),
      detail: guide?.description && plainLabel(maskedStart(guide.description, 300)),
      value: variable,
    };
  }

  #ask(variable: Variable, options: Partial<StepOptions>): Promise<string | undefined> {
    const { name, isOptional, isList } = variable;
    const guide = this.#guideTo(name);
    const values = this.#valuesBefore(variable);
    const title = maskText(guide?.title ?? name);
    const placeholder = `Value for ${title}${isOptional ? ' (optional)' : ''}${isList ? ', or several with commas between them' : ''}`;
    const choices = guide?.choices(this.server.lists.catalog.resources.entries, this.#given) ?? [];
    return askValue({
      ...options,
      variable: guide ? { ...variable, name: title, mayBeEmpty: false } : variable,
      guide,
      title: `${this.#title}: ${title}`,
      placeholder,
      initial: this.#given.get(name) ?? '',
      recent: guide
        ? this.bookmarks.valuesNamed(this.server.key, name)
        : this.bookmarks.recentValues(this.#answersOf(values), name),
      uriWith: (value) =>
        maskUri(
          this.#template.expand(value === undefined && !isOptional ? values : new Map([...values, [name, value]])),
        ),
      suggest: async (typed, signal) =>
        guide
          ? { values: fittingValues(choices, typed).slice(0, MOST_CHOICES), hasMore: false }
          : this.#suggester.suggest(name, typed, values, signal),
    });
  }

  /** Of those that are asked on request, only the ones with a value count. */
  #valuesBefore(end: Variable | undefined): Values {
    const all = [...this.#steps, ...this.#onRequest];
    const before = all.slice(0, end && all.indexOf(end));
    const counted = before.filter((each) => this.#steps.includes(each) || this.#given.get(each.name) !== undefined);
    return new Map(counted.map(({ name }) => [name, this.#given.get(name)]));
  }

  /** A value can be a credential by its place alone, as in `db://{a}:{b}@host`. */
  #answersOf(values: Values): TemplateAnswers {
    const uri = this.#template.expand(values);
    const masked = this.server.session.maskUri(uri);
    const isMasked = (value = ''): boolean =>
      uri.includes(encodeURIComponent(value)) && !masked.includes(encodeURIComponent(value));
    const shown = new Map([...values].map(([name, value]) => [name, isMasked(value) ? undefined : value]));
    return { server: this.server.key, template: maskUri(this.earlier.uriTemplate), values: shown };
  }
}

/** Asks for the values of a template. Those of `earlier` are offered again, to edit them. */
export async function fillTemplate(server: Server, earlier: TemplateValues, bookmarks: Bookmarks): Promise<Target> {
  // Only the server's present list describes the variables.
  await whileShowingProgress(`Connecting to ${server.name}`, (signal) =>
    server.lists.known(earlier.uriTemplate, { interactive: true, signal }),
  );
  return new Filling(server, earlier, bookmarks).run();
}
