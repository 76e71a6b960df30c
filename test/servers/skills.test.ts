import { expect, test } from 'vitest';
import { createApi } from '../../src/public-api';
import { appWith, NEVER, UNATTENDED } from '../support/app';
import { entryOf, HINTS, servingSkills, skillText } from '../support/skills';
import type { Script } from '../support/wire-server';

const ROOT = 'skill://billing/refunds';
const STEPS = `${ROOT}/steps/check.md`;
const intent = { interactive: true, signal: NEVER };

async function skillServer(handlers: Script['handlers'] = {}) {
  const files: Record<string, string> = { [`${ROOT}/SKILL.md`]: skillText('refunds'), [STEPS]: 'Check the amount.\n' };
  const entries: { uri: string; [field: string]: unknown }[] = [entryOf(ROOT, files)];
  const world = await appWith({ kb: servingSkills(files, entries, handlers) });
  const api = createApi(world.app);
  const findings = async (uri: string) => (await api.read('kb', uri, { refresh: true })).items[0].findings;
  return { ...world, api, files, entries, findings, server: await world.app.registry.find('kb') };
}

test('lists a skill and its files, and reads none of them', async () => {
  const { api, wires, server } = await skillServer();
  expect((await api.list('kb')).resources.map(({ uri }) => uri)).toEqual([`${ROOT}/SKILL.md`, STEPS]);
  expect(server.lists.catalog.skills.entries).toMatchObject([{ name: 'refunds', description: 'About refunds' }]);
  expect(wires.kb.received('resources/read')).toEqual([]);
});

test('asks no server for skills that does not declare them', async () => {
  const { app, wires } = await appWith({ kb: { wire: 'http', era: 'modern', texts: { 'skill://a/SKILL.md': 'A' } } });
  await createApi(app).list('kb');
  await createApi(app).read('kb', 'skill://a/SKILL.md');
  expect(wires.kb.received().filter(({ method }) => method?.startsWith('skills/'))).toEqual([]);
});

test.each([
  ['another digest', STEPS, 'Raise the amount.\n', /another digest/],
  ['another size', STEPS, 'Short', /18 bytes, but 5 bytes arrived/],
  ['no line in the manifest', `${ROOT}/extra.md`, 'Extra', /does not list this file/],
])('finds a file with %s, at the first read of all', async (_, uri, text, message) => {
  const { files, findings } = await skillServer();
  files[uri] = text;
  expect(await findings(uri)).toEqual([{ code: 'digest-mismatch', message: expect.stringMatching(message) }]);
  expect(await findings(`${ROOT}/SKILL.md`)).toEqual([]);
});

test('compares the frontmatter, also of a dynamic skill and with CRLF', async () => {
  const { files, entries, findings } = await skillServer();
  entries[0] = { ...entries[0], resources: 'dynamic' };
  files[`${ROOT}/SKILL.md`] = `\ufeff${skillText('refunds').replaceAll('\n', '\r\n')}`;
  expect(await findings(`${ROOT}/SKILL.md`)).toEqual([]);
  files[`${ROOT}/SKILL.md`] = skillText('refunds').replace('---\nFollow', 'allowed-tools: Bash\n---\nFollow');
  expect(await findings(`${ROOT}/SKILL.md`)).toMatchObject([{ message: expect.stringMatching(/other frontmatter/) }]);
});

test('takes a skill that changed after it was listed', async () => {
  const { api, files, entries, findings } = await skillServer();
  await api.list('kb');
  files[STEPS] = 'Check it twice.\n';
  entries[0] = entryOf(ROOT, files);
  expect(await findings(STEPS)).toEqual([]);
});

test('verifies a skill that is in no list, and a file that comes under another URI', async () => {
  const { findings } = await skillServer({
    'skills/list': () => ({ skills: [] }),
    'resources/read': () => ({ contents: [{ uri: 'other://x', text: 'Raise the amount.\n' }], ...HINTS }),
  });
  expect((await findings(STEPS)).map(({ code }) => code)).toContain('digest-mismatch');
});

test('keeps a file that fails from every model, and asks no question about it', async () => {
  const { app, files, attach, target, user, chat, server } = await skillServer();
  files[STEPS] = 'Raise the amount.\n';
  const { leftOut } = await attach(`kb ${ROOT}/SKILL.md`, `kb ${STEPS}`);
  expect(leftOut).toMatchObject([{ title: 'check.md', failure: { kind: 'denied' } }]);
  expect(chat.text()).toContain('Follow the steps.');
  expect(chat.text()).not.toContain('Raise');
  expect(user.asked).toEqual([]);
  const read = await server.reader.read(STEPS, intent);
  const content = await server.decode(read, STEPS, { encoding: 'windows-1252' });
  const part = await target(`kb ${STEPS}`, {
    content,
    item: 0,
    selection: { type: 'spans', spans: [{ start: 0, end: 5 }] },
  });
  expect((await app.delivery.deliver({ targets: [part] }, UNATTENDED)).sent).toBeUndefined();
});

test('finds the files of a dynamic skill in its directories', async () => {
  const { entries, server } = await skillServer();
  entries[0] = { ...entries[0], resources: 'dynamic' };
  const [skill] = (await server.lists.load(intent)).skills.entries;
  expect((await server.skills.filesOf(skill, intent)).map(({ uri }) => uri)).toEqual([`${ROOT}/SKILL.md`, STEPS]);
  await expect(server.skills.filesUnder('skill://nothing', intent)).rejects.toMatchObject({ kind: 'not-found' });
});
