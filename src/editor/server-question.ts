import * as vscode from 'vscode';
import pLimit from 'p-limit';
import { oneLine, plainLabel } from '../base/escape';
import { isFailure } from '../base/failure';
import type { Answer, Ask, Field, FieldValue, Question } from '../base/question';
import { anySignal } from '../base/signals';
import type { ConfiguredServer } from '../base/configured-server';
import { maskedStart } from '../secrets/mask';
import { describeValue, fieldProblem, typedValue, webAddress } from '../servers/reading/form-fields';
import { openInBrowser } from './platform/browser';
import { BACK, button, choose, confirm, orBack, pickMany, type StepOptions, typeText } from './quick-input';

const DECLINE = Symbol('decline');
const SEND = Symbol('send');
const declineRow = {
  label: '$(circle-slash) Decline',
  description: 'tell the server that you will not answer',
  value: DECLINE,
} as const;
/** The editor has one quick pick, and a second question would dismiss the first. */
const inTurn = pLimit(1);

type Given = FieldValue | undefined;

async function askField(field: Field, current: Given, step: StepOptions): Promise<Given | typeof DECLINE> {
  const name = field.title ?? field.name;
  const options = {
    ...step,
    placeholder: `${name}${field.required ? '' : ' (optional)'}${field.description ? `: ${field.description}` : ''}`,
  };
  const check = (value: Given): string | undefined => fieldProblem(field, value);
  if (field.type === 'string' || field.type === 'number') {
    const prompt = `${step.prompt ?? ''} — ${options.placeholder}`;
    const text = await typeText({ ...options, prompt, value: current?.toString() }, (typed) =>
      check(typedValue(field, typed)),
    );
    return typedValue(field, text);
  }
  if (field.type === 'choices') {
    const picked = (value: string): boolean => typeof current === 'object' && current.includes(value);
    const rows = field.choices.map(({ label, value }) => ({ label: plainLabel(label), value, picked: picked(value) }));
    const given = (values: string[]): Given => (values.length === 0 && !field.required ? undefined : values);
    const fine = { remark: step.prompt ?? '' };
    const values = await pickMany(rows, { ...options, mayBeEmpty: true }, (chosen) => check(given(chosen)) ?? fine);
    return given(values);
  }
  const values = field.type === 'boolean' ? [true, false] : field.choices.map(({ value }) => value);
  const rows = values.map((value) => ({ label: plainLabel(describeValue(field, value)), value }));
  const skip = field.required ? [] : [{ label: '$(debug-step-over) Skip', value: undefined }];
  const separator = { label: '', kind: vscode.QuickPickItemKind.Separator };
  const active = rows.find(({ value }) => value === current);
  return choose<Given | typeof DECLINE>([...rows, separator, ...skip, declineRow], { ...options, active });
}

async function askForm(fields: readonly Field[], base: StepOptions): Promise<Answer> {
  const given: Given[] = fields.map((field) => field.default);
  let hasReviewed = false;
  for (let index = 0; ;) {
    const field = fields[index];
    const step = { ...base, canGoBack: index > 0, position: { step: index + 1, of: fields.length + 1 } };
    if (field) {
      const answer = await orBack(askField(field, given[index], step));
      if (answer === DECLINE) return { action: 'decline' };
      if (answer !== BACK) given[index] = answer;
      const next = hasReviewed ? fields.length : index + 1;
      index = answer === BACK ? index - 1 : next;
      continue;
    }
    hasReviewed = true;
    const answers = fields.map((each, value) => ({
      label: `$(edit) ${plainLabel(each.title ?? each.name)}`,
      description: plainLabel(describeValue(each, given[value])),
      value,
    }));
    const send = { label: fields.length > 0 ? '$(send) Send' : '$(check) Accept', value: SEND };
    const review = { ...step, placeholder: fields.length > 0 ? 'Review your answers' : undefined };
    const choice = await orBack(choose<number | typeof SEND | typeof DECLINE>([send, ...answers, declineRow], review));
    if (choice === DECLINE) return { action: 'decline' };
    if (choice === SEND) {
      const content = fields.flatMap(({ name }, at) => (given[at] === undefined ? [] : [[name, given[at]] as const]));
      return { action: 'accept', content: Object.fromEntries(content) };
    }
    index = choice === BACK ? index - 1 : choice;
  }
}

async function askToVisit(
  name: string,
  { message, url }: Extract<Question, { mode: 'url' }>,
  signal: AbortSignal,
): Promise<Answer> {
  const address = webAddress(url);
  if (!address) {
    await confirm(`${name} asks you to open an address that is not a web page.`, oneLine(url, 2000), 'Decline');
    return { action: 'decline' };
  }
  const detail = [oneLine(message, 1000), address.href, ...address.warnings].join('\n\n');
  const pressed = await confirm(`${name} asks you to open a page on ${address.host}.`, detail, 'Open', 'Decline');
  signal.throwIfAborted();
  if (pressed === 'Decline' || !(await openInBrowser(address.href))) return { action: 'decline' };
  const done = { label: '$(check) Continue', description: 'when you have finished on that page', value: true };
  await choose([done], { title: `${name} is waiting for you on ${address.host}`, signal });
  return { action: 'accept' };
}

async function askToRun(name: string, { tool, message, call }: Extract<Question, { mode: 'run' }>): Promise<Answer> {
  const detail = [
    'The server does not say whether this tool only reads. It could change something.',
    message && `The server's description: ${oneLine(maskedStart(message, 300))}`,
    `It is called as ${oneLine(maskedStart(call, 1000), 1000)}`,
    'You are asked again only if the tool or the server changes.',
  ];
  await confirm(`Run the tool ${oneLine(tool, 100)} of ${name}?`, detail.filter(Boolean).join('\n\n'), 'Run');
  return { action: 'accept' };
}

/** Puts a server's questions to the user, under the name that the user gave it. */
export function askFor({ name }: ConfiguredServer): Ask {
  return (question, signal) =>
    inTurn(async () => {
      // A box for text has no row to decline with, so every step has a button.
      const declined = new AbortController();
      using ended = anySignal(signal, declined.signal);
      try {
        signal.throwIfAborted();
        if (question.mode === 'run') return await askToRun(name, question);
        if (question.mode === 'url') return await askToVisit(name, question, signal);
        return await askForm(question.fields, {
          title: `MCP server “${name}” asks`,
          prompt: question.message,
          signal: ended.signal,
          button: button('circle-slash', 'Decline', () => declined.abort()),
        });
      } catch (error) {
        if (declined.signal.aborted) return { action: 'decline' };
        if (isFailure(error, 'cancelled') || signal.aborted) return { action: 'cancel' };
        throw error;
      }
    });
}
