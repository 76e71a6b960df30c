import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { unwatched } from '../../src/delivery/destination';
import { terminalDestination } from '../../src/delivery/terminal-destination';
import { newsOf } from '../../src/delivery/news';
import { covers } from '../../src/sets/set-reader';
import { bookmarkOf } from '../../src/servers/target';
import { agentOfCommandLine } from '../../src/delivery/terminal/terminal-agents';
import { appWith, type Library, NEVER, serving } from '../support/app';
import { bodiesIn, TOKEN } from '../support/contents';

const FILE = 'shop/.vscode/mcp-context.json';
const guide = (intro: string, step: string) => ({
  mimeType: 'text/markdown',
  text: `# Deploy\n${intro}\n## Rolling back\n${step}\n`,
});
const SECTION = { server: 'wiki', uri: 'd://deploy.md', section: 'rolling back' };
const FOLDER = { server: 'wiki', prefix: 'd://sync/' };

async function workspaceWith(items?: object[]) {
  const library: Library = {
    'd://deploy.md': guide('Intro', 'Undo.'),
    'd://sync/a': 'A',
    'd://sync/b': 'B',
    'd://other': 'Other',
  };
  const machine = await appWith({ wiki: serving(library) });
  const writeSet = (own: object[]) =>
    machine.write(FILE, `\ufeff// Ours\r\n${JSON.stringify({ version: 1, sets: { release: { items: own } } })}`);
  if (items) writeSet(items);
  const approvals = { answer: true, asked: 0 };
  const setUser = {
    isForModel: true,
    progress: unwatched(),
    approve: async () => (approvals.asked++, approvals.answer),
  };
  const named = async (name = 'release', { app } = machine) => (await app.sets.named(name))[0];
  const attachSet = async (name?: string, window = machine) =>
    window.deliver(await window.app.setReader.requestFor(await named(name, window), setUser));
  return { ...machine, library, writeSet, approvals, setUser, named, attachSet };
}

test('a set is one chip with its name, read afresh', async () => {
  const { attachSet, chat, library } = await workspaceWith([SECTION, FOLDER, { server: 'wiki', uri: 'd://sync/a' }]);
  await attachSet();
  expect([chat.chips.map((path) => basename(path)), bodiesIn(chat.text())]).toEqual([
    ['release · wiki'],
    ['## Rolling back\nUndo.\n', 'A\n', 'B\n'],
  ]);

  library['d://sync/c'] = 'C';
  await attachSet();
  expect(bodiesIn(chat.text()).at(-1)).toBe('C\n');
});

test('nothing is started before approval, which lasts until the set or one of its servers changes', async () => {
  const machine = await workspaceWith([SECTION]);
  const { attachSet, approvals, wires, writeSet, write, servers } = machine;
  approvals.answer = false;
  await expect(attachSet()).rejects.toMatchObject({ kind: 'cancelled' });
  expect(wires.wiki.received()).toEqual([]);

  approvals.answer = true;
  const asksInNewWindow = async () => {
    const before = approvals.asked;
    await attachSet('release', { ...machine, ...(await machine.openWindow()) });
    return approvals.asked > before;
  };
  expect([await asksInNewWindow(), await asksInNewWindow()]).toEqual([true, false]);
  writeSet([SECTION, FOLDER]);
  expect(await asksInNewWindow()).toBe(true);
  write('shop/.vscode/mcp.json', { servers });
  expect(await asksInNewWindow()).toBe(true);
  await machine.app.sets.forgetApprovals();
  expect(await asksInNewWindow()).toBe(true);
});

test('an untrusted workspace has no sets', async () => {
  const { app, workspace } = await workspaceWith([SECTION]);
  workspace.trusted = false;
  expect(await app.sets.all()).toEqual([]);
  await expect(app.sets.named('release')).rejects.toThrow(/untrusted/);
});

test('what is missing is named and marked, and the rest is attached', async () => {
  const missing = [
    { server: 'payroll', uri: 'p://rates' },
    { server: 'wiki', uri: 'd://moved.md' },
    { ...SECTION, section: 'Canary' },
    { server: 'wiki', prefix: 'd://none/' },
    { server: 'wiki' },
  ];
  const { attachSet, chat, app, named } = await workspaceWith([...missing, FOLDER]);
  const { leftOut } = await attachSet();
  expect([leftOut.length, bodiesIn(chat.text())]).toEqual([5, ['A\n', 'B\n']]);
  const set = await named();
  expect(set.items.map((item) => app.setReader.whyMissing(set, item))).toEqual([
    ...[/No MCP server "payroll"/, /No such resource/, /no heading "Canary"/, /lists nothing/, /needs either/].map(
      (text) => expect.stringMatching(text),
    ),
    undefined,
  ]);
});

test('it knows its tokens once read, and which items changed since it was attached', async () => {
  const { attachSet, app, named, library, setUser } = await workspaceWith([SECTION, FOLDER]);
  const set = await named();
  const changed = () => set.items.map((item) => app.setReader.changedSince(set, item).map(({ uri }) => uri));
  expect(app.setReader.tokensOf(set)).toBeUndefined();
  const { sent } = await attachSet();
  await expect.poll(() => app.setReader.tokensOf(set)).toBe(sent!.tokens);

  Object.assign(library, { 'd://deploy.md': guide('Another intro', 'Undo.'), 'd://sync/b': 'B2' });
  await app.setReader.check(set, setUser);
  await expect.poll(changed).toEqual([[], ['d://sync/b']]);
  library['d://deploy.md'] = guide('Intro', 'Undo twice.');
  await app.setReader.check(set, setUser);
  await expect.poll(changed).toEqual([['d://deploy.md'], ['d://sync/b']]);
  const { pairs } = await app.comparisons.withSource(sent!, NEVER, (item) => covers(set, set.items[1], item));
  expect(pairs.map(({ before, after }) => [before?.item.text, after?.item.text])).toEqual([
    ['A\n', 'A\n'],
    ['B\n', 'B2\n'],
  ]);
});

test('what the user makes, renames and removes needs no approval', async () => {
  const { app, target, attachSet, approvals, named, chat } = await workspaceWith();
  const { server } = await target('wiki x');
  const members = [
    { server, uri: 'd://other' },
    { server, prefix: 'd://sync/' },
  ];
  expect([
    await app.sets.add(app.sets.places[0], 'mine', members),
    await app.sets.add(app.sets.places[0], 'mine', members),
  ]).toEqual([2, 0]);
  await app.sets.rename(await named('mine'), 'ours');
  const set = await named('ours');
  await app.sets.removeItems(set, [set.items[1]]);
  await attachSet('ours');
  expect([approvals.asked, bodiesIn(chat.text())]).toEqual([0, ['Other\n']]);
  await app.sets.remove(set);
  expect(await app.sets.all()).toEqual([]);
});

test('adding to a stranger’s set does not approve it, and keeps the file as it was saved', async () => {
  const { app, target, named, root } = await workspaceWith([SECTION]);
  await app.sets.add(await named(), 'release', [await target('wiki d://other')]);
  expect(await app.sets.isApproved(await named())).toBe(false);
  expect(readFileSync(join(root, FILE), 'utf8')).toMatch(/^\ufeff\/\/ Ours\r\n.*\r\n.*d:\/\/other/);
});

test('a URI with credentials is refused, and a broken file is not touched', async () => {
  const { app, target, write, root } = await workspaceWith();
  const add = async (uri: string) => app.sets.add(app.sets.places[0], 'mine', [await target(`wiki ${uri}`)]);
  await expect(add(`d://r?token=${TOKEN}`)).rejects.toThrow('d://r?token=*** holds credentials');
  write(FILE, '{ "sets": ');
  await expect(add('d://other')).rejects.toThrow(/was not changed\. Line 1/);
  expect(readFileSync(join(root, FILE), 'utf8')).toBe('{ "sets": ');
});

test('the file is watched', async () => {
  const { app, writeSet } = await workspaceWith();
  expect(await app.sets.all()).toEqual([]);
  // Repeated, because a write before the watcher's first look is no change to it.
  await expect.poll(async () => (writeSet([SECTION]), (await app.sets.all()).length)).toBe(1);
});

test('the sample server comes with a set, all of which can be attached', async () => {
  const { app, attachSet, approvals } = await workspaceWith();
  await app.configuration.showSample(true);
  const { sent, leftOut } = await attachSet('failed-release');
  expect([sent!.items.length, leftOut, approvals.asked]).toEqual([3, [], 0]);
});

test('the pins are attached as a set is, and one that is lost is named', async () => {
  const { app, target, deliver, chat } = await workspaceWith();
  const lost = { ref: { server: 'user/gone', uri: 'g://a' }, title: 'Lost pin' };
  await app.bookmarks.pin([lost, await bookmarkOf(app.uriSecrets, await target('wiki d://other'))]);
  const { leftOut } = await deliver(await app.setReader.requestForPins());
  expect([leftOut.map(({ title }) => title), bodiesIn(chat.text())]).toEqual([['Lost pin'], ['Other\n']]);
});

test('what has changed since the last time, or is empty, is named when a set is attached', async () => {
  const { attachSet, library } = await workspaceWith([SECTION, FOLDER]);
  const first = await attachSet();
  expect((await newsOf(first.envelopes)).sentences).toEqual([]);
  Object.assign(library, { 'd://deploy.md': guide('Other intro', 'Undo.'), 'd://sync/a': '', 'd://sync/b': 'B2' });
  expect(await newsOf((await attachSet()).envelopes, first.sent)).toEqual({
    sentences: ['Changed since you last attached release: b.', 'Empty: a.'],
    hasChanged: true,
  });
});

test('a blocked server of a set is not started for an attachment', async () => {
  const { attachSet, set, wires } = await workspaceWith([SECTION, FOLDER]);
  set('attach.blockedServers', ['wiki']);
  const blocked = Array(2).fill({ failure: { needs: 'unblocking' } });
  expect(await attachSet()).toMatchObject({ sent: undefined, leftOut: blocked });
  expect(wires.wiki.received()).toEqual([]);
});

test('a terminal agent gets one redacted, labelled paste, and nothing once it has ended', async () => {
  const { app, target, user, action, library } = await workspaceWith();
  library['d://@team/env'] = `key=${TOKEN}\r\nsee @notes.txt`;
  user.answers = { secrets: 'redact' };
  const written: string[] = [];
  let isRunning = true;
  const terminal = {
    agent: agentOfCommandLine('gemini', 'linux')!,
    write: async (input: string) => isRunning && written.push(input) > 0,
  };
  const paste = async () =>
    app.delivery.deliver(
      { targets: [await target('wiki d://@team/env')] },
      terminalDestination(terminal, app.history, action),
    );
  await paste();
  isRunning = false;
  await expect(paste()).rejects.toThrow(/no longer waiting/);

  expect(written[0].split('\n')).toEqual([
    expect.stringMatching(
      /^.\[200~1\) \[MCP resource .* uri="d:\/\/\\u0040team\/env" .* changes="redacted, CRLF line ends made LF, backslash put before at signs"$/,
    ),
    'key=[REDACTED GitHub token]',
    'see \\@notes.txt',
    expect.stringMatching(/^\[end of MCP resource \w+\].\[201~$/),
  ]);
  expect([written.length, app.history.list.items]).toMatchObject([1, [{ pastedInto: 'Gemini CLI', isUnsent: false }]]);
});

test('where a paste arrives as keys, it is one line that names a snapshot', async () => {
  const { app, target, action, library } = await workspaceWith();
  library['d://@notes'] = 'one\ntwo';
  const written: string[] = [];
  const agent = agentOfCommandLine('codex', 'win32')!;
  const terminal = { agent, pastesAsKeys: true, write: async (input: string) => written.push(input) > 0 };
  const destination = terminalDestination(terminal, app.history, action);
  await app.delivery.deliver({ targets: [await target('wiki d://@notes')] }, destination);
  expect(written).toEqual([expect.not.stringMatching(/[\r\n@]/)]);
  expect(readFileSync(/"(.*)"/.exec(written[0])![1], 'utf8')).toMatch(/^\[MCP resource .*\none\ntwo\n/);
});
