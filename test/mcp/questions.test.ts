import { once } from 'node:events';
import { describe, expect, test, vi } from 'vitest';
import type { Ask } from '../../src/base/question';
import { parseQuestion } from '../../src/mcp/wire/questions';
import { EVERY_WIRE, RpcError, type Script } from '../support/wire-server';
import { readText, serveAndConnect, signal, stopClock } from './connecting';

const FORM = { message: 'Which?', requestedSchema: { properties: { stage: { type: 'string' } }, required: ['stage'] } };
const QUESTION = { mode: 'form', message: 'Which?', fields: [{ name: 'stage', type: 'string', required: true }] };
const ANSWER = { action: 'accept', content: { stage: 'live' } } as const;

test('a question that an older server withdraws is closed, and gets no answer', async () => {
  let withdraw;
  const read = ({ uri }, { write }) => {
    write(JSON.stringify({ id: 'q', method: 'elicitation/create', params: FORM }));
    return new Promise((answer) => {
      withdraw = (closed: AbortSignal) => {
        closed.addEventListener('abort', () => answer({ contents: [{ uri, text: 'Without' }] }));
        write(JSON.stringify({ method: 'notifications/cancelled', params: { requestId: 'q' } }));
      };
    });
  };
  const { connection, server } = await serveAndConnect({
    wire: 'stdio',
    era: 'legacy',
    handlers: { 'resources/read': read },
  });
  const ask: Ask = (_, closed) => (withdraw(closed), once(closed, 'abort').then(() => ({ action: 'cancel' })));
  expect(await readText(connection, 'doc://a', { ask })).toBe('Without');
  await connection.listResources(undefined, signal);
  expect(server.received().filter(({ id }) => id === 'q')).toEqual([]);
});

test('maps every type of field, and drops what is malformed', () => {
  const titled = [{ const: 'a', title: 'A' }];
  const choices = [{ value: 'a', label: 'A' }];
  const cases = [
    [
      { type: 'string', title: 'Mail', format: 'email', minLength: 3, maxLength: -1, default: 'a@b' },
      { type: 'string', title: 'Mail', format: 'email', minLength: 3, default: 'a@b' },
    ],
    [
      { type: 'integer', minimum: 1, maximum: 9, default: '2' },
      { type: 'number', integer: true, minimum: 1, maximum: 9 },
    ],
    [
      { type: 'number', default: 0.5 },
      { type: 'number', integer: false, default: 0.5 },
    ],
    [
      { type: 'boolean', description: 'On?', default: false },
      { type: 'boolean', description: 'On?', default: false },
    ],
    [
      { type: 'string', enum: ['a'], enumNames: ['A'], default: 'a' },
      { type: 'choice', choices, default: 'a' },
    ],
    [
      { type: 'string', oneOf: titled },
      { type: 'choice', choices },
    ],
    [
      { type: 'array', items: { anyOf: titled }, maxItems: 1 },
      { type: 'choices', choices, maxItems: 1 },
    ],
    [
      { type: 'array', items: { type: 'string', enum: ['a'] }, default: ['a'] },
      { type: 'choices', choices: [{ value: 'a', label: 'a' }], default: ['a'] },
    ],
    [{ type: 'object' }, undefined],
  ];
  for (const [field, expected] of cases) {
    const fields = expected ? [{ name: 'field', required: false, ...expected }] : [];
    const question = parseQuestion({ message: 'M', requestedSchema: { properties: { field } } });
    expect(question).toEqual({ mode: 'form', message: 'M', fields });
  }
  const nested = { properties: { address: { type: 'object' } }, required: ['address'] };
  expect(() => parseQuestion({ requestedSchema: nested })).toThrow('"address"');
});

test('a modern read hands over its questions, echoes the state, and is never cacheable', async () => {
  const state = ' opaque {"/+= ';
  const { connection, server } = await serveAndConnect({
    wire: 'http',
    era: 'modern',
    handlers: {
      'resources/read': ({ uri, inputResponses }) =>
        inputResponses
          ? { contents: [{ text: 'done' }], ttlMs: 60_000 }
          : { resultType: 'input_required', inputRequests: { q: { method: uri, params: FORM } }, requestState: state },
    },
  });
  const read = { uri: 'elicitation/create', signal };
  expect(await connection.read(read)).toEqual({ type: 'questions', questions: { q: QUESTION }, state });
  const round = { answers: { q: ANSWER }, state };
  expect(await connection.read({ ...read, round })).toEqual({ type: 'contents', items: [{ text: 'done' }], ttlMs: 0 });
  expect(server.received('resources/read')[1]?.params).toMatchObject({
    inputResponses: { q: ANSWER },
    requestState: state,
  });
  await expect(readText(connection, 'sampling/createMessage')).rejects.toThrow('does not offer');
});

describe.each(EVERY_WIRE.filter(({ era }) => era === 'legacy'))('$era over $wire', (wire) => {
  const handlers: Script['handlers'] = {
    async 'resources/read'({ uri }, { ask }) {
      const { result, error } = await ask(uri.split(' ')[0], { ...FORM, message: uri.split(' ')[1] ?? FORM.message });
      return { contents: [{ text: result?.content?.stage ?? result?.action ?? String(error?.code) }], ttlMs: 60_000 };
    },
  };
  const uri = 'elicitation/create';

  test('passes a question on, with the clock stopped', async () => {
    const { connection, options } = await serveAndConnect({ ...wire, handlers });
    stopClock();
    const ask = vi.fn<Ask>(async () => {
      await vi.advanceTimersByTimeAsync(2 * options.settings.timeoutMs);
      return ANSWER;
    });
    expect(await connection.read({ uri, signal, ask })).toMatchObject({ items: [{ text: 'live' }], ttlMs: 0 });
    expect(ask.mock.calls[0]?.[0]).toEqual(QUESTION);
  });

  test('declining goes to the server, dismissing cancels, and roots and sampling do not exist', async () => {
    const { connection } = await serveAndConnect({ ...wire, handlers });
    expect(await readText(connection, uri, { ask: async () => ({ action: 'decline' }) })).toBe('decline');
    const dismissed = readText(connection, uri, { ask: async () => ({ action: 'cancel' }) });
    await expect(dismissed).rejects.toMatchObject({ kind: 'cancelled' });
    expect(await readText(connection, 'roots/list')).toBe('-32601');
    expect(await readText(connection, 'sampling/createMessage')).toBe('-32601');
  });

  test("a background read raises no question, not even through another read's dialog", async () => {
    const { connection } = await serveAndConnect({ ...wire, handlers });
    const ask = vi.fn<Ask>(async () => ANSWER);
    const reads = [readText(connection, `${uri} background`), readText(connection, `${uri} wanted`, { ask })];
    expect(await Promise.allSettled(reads)).toMatchObject([
      { reason: { kind: 'denied', needs: 'answer' } },
      { value: 'live' },
    ]);
    expect(ask.mock.calls.map(([{ message }]) => message)).toEqual(['wanted']);
  });
});

test('an older server that wants a page visited first asks that as a question', async () => {
  const page = { mode: 'url', message: 'Link your account', url: 'file:///any' };
  const refuse = (): never => {
    throw new RpcError(-32042, 'Visit first', { elicitations: [{ ...page, elicitationId: '1' }] });
  };
  const { connection } = await serveAndConnect({ wire: 'http', era: 'legacy', handlers: { 'resources/read': refuse } });
  expect(await readText(connection, 'doc://a')).toEqual({ type: 'questions', questions: { 0: page } });
  const round = { answers: { 0: { action: 'decline' } }, state: undefined } as const;
  await expect(readText(connection, 'doc://a', { round })).rejects.toMatchObject({ kind: 'cancelled' });
});
