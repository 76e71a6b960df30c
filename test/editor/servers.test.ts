import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { useEditor } from './support/editor';
import { EVERYTHING, journal, notesServer } from './support/servers';

const TIDES = 'High tide at noon.';
let userServers: object;

const editor = useEditor((profile) => {
  userServers = {
    tidewater: profile.sampleServer,
    everything: EVERYTHING,
    notes: notesServer(profile, 'notes', { 'tides.txt': TIDES, 'large.txt': 'wave '.repeat(600_000) }),
    absent: { command: 'a-program-nobody-has' },
  };
  return userServers;
});
const { api, profile } = editor;
const names = async () => (await api.servers()).map(({ name }) => name);

async function configureForTest(key: string, value: unknown) {
  await editor.configure(key, value);
  onTestFinished(async () => void (await editor.configure(key)));
}

async function answer(text: string) {
  await editor.picker.locator('input:visible').last().fill(text);
  await editor.page.keyboard.press('Enter');
}

describe('the API', () => {
  it('names the servers without starting them', async () => {
    expect((await names()).sort()).toEqual(['absent', 'everything', 'notes', 'tidewater']);
    expect(journal(profile, 'notes')).toEqual([]);
  });

  it.each(['tidewater', 'everything'])('lists %s, and finds no fault in what it serves', async (server) => {
    const list = await api.list(server);
    expect(list).toMatchObject({ complete: true, findings: [] });
    expect(list.templates).not.toEqual([]);

    const unasking = list.resources.filter(({ uri }) => !uri.startsWith('config:'));
    expect(unasking.length).toBeGreaterThan(5);
    for (const { uri } of unasking) {
      expect(await api.read(server, uri)).toMatchObject({ findings: [], items: [{ uri, findings: [] }] });
    }
  });

  it('describes an item by its bytes, for a server named by its id', async () => {
    const { id } = (await api.servers()).find(({ name }) => name === 'notes')!;
    const sha256 = createHash('sha256').update(TIDES).digest('hex');
    expect((await api.read(id, 'notes://tides.txt')).items).toMatchObject([
      { kind: 'text', mimeType: 'text/plain', size: TIDES.length, sha256, text: TIDES },
    ]);
  });
});

describe('a failure', () => {
  async function expectFailure(uri: string, expected: object) {
    await expect(api.read('notes', uri)).rejects.toMatchObject(expected);
  }

  it.each([
    ['notes://unknown.txt', { kind: 'not-found' }],
    ['fault://error', { kind: 'upstream', message: expect.stringContaining('The archive is offline.') }],
    ['fault://crash', { kind: 'unavailable' }],
  ])('of %s has its kind, and the next read works', async (uri, expected) => {
    await expectFailure(uri, expected);
    expect(await editor.readText('notes', 'notes://tides.txt')).toBe(TIDES);
  });

  it('by silence follows the timeout setting', async () => {
    await api.list('notes');
    await configureForTest('mcpResources.requestTimeoutSeconds', 2);
    await expectFailure('fault://silence', { kind: 'timeout' });
  });

  it('by size follows the size setting', async () => {
    await configureForTest('mcpResources.maxResponseMegabytes', 1);
    await expectFailure('notes://large.txt', { kind: 'too-large' });
    expect(await editor.readText('notes', 'notes://tides.txt')).toBe(TIDES);
  });

  it('to start names the missing program', async () => {
    const expected = { kind: 'unavailable', message: expect.stringContaining('a-program-nobody-has') };
    await expect(api.list('absent')).rejects.toMatchObject(expected);
  });
});

describe("a server's question", () => {
  const readSettings = () => api.read('tidewater', 'config://checkout-settings.json');

  it("is asked in the server's name, on every read", async () => {
    for (const environment of ['production', 'staging']) {
      let settled = false;
      const reading = readSettings().finally(() => (settled = true));
      await editor.choice(environment).waitFor();
      expect(await editor.picker.innerText()).toContain('tidewater');
      await editor.choice(environment).click();
      const confirmReview = async () => settled || (await editor.page.keyboard.press('Enter'), false);
      await expect.poll(confirmReview, { interval: 1000 }).toBe(true);

      expect(JSON.parse((await reading).items[0].text!)).toMatchObject({ environment });
    }
  });

  it('cancels the read when it is dismissed', async () => {
    const reading = readSettings();
    await editor.choice('staging').waitFor();
    await editor.dismissQuestions();
    await expect(reading).rejects.toMatchObject({ kind: 'cancelled' });
  });
});

describe('the tree', () => {
  const textOf = (label: string) => editor.row(label).innerText();
  /** A server of a few lines, whose source a test can mend. */
  function scripted(name: string, answers: string) {
    const source = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
      const { id, method } = JSON.parse(line);
      const greeting = { protocolVersion: '2025-11-25', capabilities: { resources: {}, tools: {} }, serverInfo: { name: 'a', version: '1' } };
      const result = { initialize: greeting, ${answers} }[method];
      const reply = result ? { result } : { error: { code: -32603, message: 'The index is offline' } };
      if (id !== undefined && result !== 'never') console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
    });`;
    profile.write(`${name}.cjs`, source);
    return { command: process.execPath, args: [path.join(profile.root, `${name}.cjs`)] };
  }
  const listing = (resources: object[]) =>
    `'resources/list': ${JSON.stringify({ resources })}, 'resources/templates/list': { resourceTemplates: [] }`;
  function configureOnly(file: object) {
    profile.write('data/User/mcp.json', file);
    onTestFinished(() => profile.setUserServers(userServers));
  }

  it('shows why a list failed, and Restart starts the mended server afresh', async () => {
    configureOnly({ servers: { mended: scripted('mended', '') } });
    await editor.expand('mended');
    await expect.poll(() => textOf('mended')).toContain('The index is offline');
    scripted('mended', listing([{ uri: 'x://a', name: 'Arrived' }]));
    await editor.clickRowAction('mended', 'Restart');
    await editor.row('Arrived').waitFor();
    expect(await editor.page.locator('.part.activitybar').innerHTML()).not.toContain('pin changed');
  });

  it('does not take a list that hangs for an empty one', async () => {
    await editor.configure('mcpResources.requestTimeoutSeconds', 3);
    onTestFinished(async () => void (await editor.configure('mcpResources.requestTimeoutSeconds')));
    configureOnly({ servers: { slow: scripted('slow', `${listing([])}, 'resources/list': 'never'`) } });
    await editor.expand('slow');
    const sidebar = () => editor.page.locator('.sidebar').innerText();
    await expect.poll(sidebar).toContain('did not answer');
    expect(await sidebar()).not.toMatch(/no resources|nothing to read/i);
  });

  it('says in its place that a server has nothing to read', async () => {
    const tools = [{ name: 'wipe', annotations: { readOnlyHint: false } }];
    configureOnly({
      servers: { toolbox: scripted('toolbox', `${listing([])}, 'tools/list': ${JSON.stringify({ tools })}`) },
    });
    await editor.expand('toolbox');
    await editor.row('No resources, and no tool that only reads').waitFor();
    await expect.poll(() => textOf('toolbox')).toContain('nothing to read');
  });

  it('fills a lookup: a value that fits, then an optional one on request', async () => {
    const properties = { ticket: { type: 'integer', description: 'Its number' }, withNotes: { type: 'boolean' } };
    const tools = [
      { name: 'get_ticket', annotations: { readOnlyHint: true }, inputSchema: { properties, required: ['ticket'] } },
      {
        name: 'get_history',
        annotations: { readOnlyHint: true },
        inputSchema: { properties: { ticket: properties.ticket }, required: ['ticket'] },
      },
    ];
    const echo = `'tools/call': { content: [{ type: 'text', text: 'Got ' + JSON.stringify(JSON.parse(line).params?.arguments) }] }`;
    configureOnly({
      servers: { desk: scripted('desk', `${listing([])}, 'tools/list': ${JSON.stringify({ tools })}, ${echo}`) },
    });
    await editor.expand('desk');
    await editor.row('Get ticket').click();
    await expect.poll(() => editor.picker.innerText()).toContain('Its number');
    await answer('many');
    await expect.poll(() => editor.picker.innerText()).toContain('It takes a whole number.');
    await answer('41');
    await editor.choice('With notes').click();
    await editor.choice('true').click();
    await editor.choice('Run').click();
    await editor.preview.getByText('Got {"ticket":41,"withNotes":true}').waitFor();

    // Another tool is offered the same value.
    await editor.row('Get history').click();
    await editor.choice('41').click();
    await editor.preview.getByText('Got {"ticket":41}').waitFor();
  });

  it('offers Reset Inputs among three actions when a server refuses its input', async () => {
    const { command, args } = scripted('vault', listing([{ uri: 'x://a', name: 'Opened' }]));
    const guard = "process.env.KEY === 'right' ? require(process.argv[1]) : process.exit(1)";
    configureOnly({
      inputs: [{ id: 'key', type: 'promptString', password: true }],
      servers: { vault: { command, args: ['-e', guard, ...args], env: { KEY: '${input:key}' } } },
    });
    await editor.expand('vault');
    await answer('wrong');
    await expect.poll(() => textOf('vault')).toContain('exited with code 1');
    expect(await editor.row('vault').locator('.action-item').count()).toBe(3);
    await editor.clickRowAction('vault', 'Reset Inputs');
    await answer('right');
    await editor.expand('vault');
    await editor.row('Opened').waitFor();
  });

  it('offers the default of a choice first, hides a password, and starts nothing after Escape', async () => {
    const { command, args } = scripted('staged', listing([{ uri: 'x://a', name: 'Staged' }]));
    const guard = "process.env.KEY === 'test word' ? require(process.argv[1]) : process.exit(1)";
    configureOnly({
      inputs: [
        { id: 'stage', type: 'pickString', options: ['live', 'test'], default: 'test' },
        { id: 'word', type: 'promptString', password: true },
      ],
      servers: { staged: { command, args: ['-e', guard, ...args], env: { KEY: '${input:stage} ${input:word}' } } },
    });
    await editor.expand('staged');
    await editor.choice('live').waitFor();
    await expect.poll(() => textOf('staged')).toContain('connecting');
    await editor.picker.locator('input:visible').last().press('Escape');
    // The box fades out with its rows, which are not those of the next question.
    await editor.picker.waitFor({ state: 'hidden' });
    await expect.poll(() => textOf('staged')).toBe('staged');
    await editor.expand('staged');
    await editor.choice('live').waitFor();
    await editor.picker.locator('input:visible').last().press('Enter');
    await editor.picker.locator('input[type=password]').waitFor();
    await answer('word');
    await editor.row('Staged').waitFor();
  });
});

describe('Add Server', () => {
  it("takes a README's JSON, names a clash, keeps the key out of the file, and the file opens again", async () => {
    const file = path.join(profile.root, 'data/User/mcp.json');
    onTestFinished(() => profile.setUserServers(userServers));
    await expect.poll(names).toContain('notes');
    const entry = { ...notesServer(profile, 'pasted', { 'a.txt': 'Pasted' }), env: { API_KEY: 'open-sesame' } };
    const adding = editor.command('mcpResources.addServer');
    await answer(JSON.stringify({ mcpServers: { notes: entry } }));
    await expect.poll(() => editor.picker.innerText()).toContain('"notes" is already configured (User)');
    await answer('pasted');
    await editor.choice('for you').click();
    await adding;
    expect(fs.readFileSync(file, 'utf8')).toContain('"API_KEY": "${input:pasted-api-key}"');
    expect(await editor.readText('pasted', 'notes://a.txt')).toBe('Pasted');

    profile.setUserServers({ rewritten: entry, other: EVERYTHING });
    await expect.poll(names).toEqual(['rewritten', 'other']);
    const opening = editor.command('mcpResources.openConfiguration');
    await editor.choice('rewritten').click();
    await opening;
    await editor.page.locator('.view-lines').getByText('rewritten').first().waitFor();
    expect(await editor.page.locator('.notification-toast').allInnerTexts()).toEqual([]);
  });
});

describe('configuration', () => {
  const owner = (server: string) => api.read(server, 'notes://owner.txt', { refresh: true });
  const ownedBy = (name: string) => notesServer(profile, name, { 'owner.txt': name });
  const idOf = async (server: string) => (await api.servers()).find(({ name }) => name === server)?.id;
  const approve = () => editor.dialog.getByRole('button', { name: /^Start/ }).click();

  /** Edits a file, and waits until the extension has a new definition of `server`. */
  async function edit(server: string, write: () => void) {
    const before = await idOf(server);
    write();
    await expect.poll(() => idOf(server)).not.toBe(before);
  }

  it("follows the user's file without a reload", async () => {
    for (const name of ['first', 'second']) {
      await edit('extra', () => profile.setUserServers({ ...userServers, extra: ownedBy(name) }));
      expect((await owner('extra')).items[0].text).toBe(name);
    }
    profile.setUserServers(userServers);
    await expect.poll(names).not.toContain('extra');
  });

  it('runs a workspace server only with approval, and asks again when it changes', async () => {
    const define = (name: string) =>
      edit('team', () => profile.write('workspace/.vscode/mcp.json', { servers: { team: ownedBy(name) } }));
    await define('original');

    const refused = owner('team');
    expect(await editor.dialog.innerText()).toContain('notes-server.mjs');
    await editor.dismissQuestions();
    await expect(refused).rejects.toMatchObject({ kind: 'cancelled' });
    expect(journal(profile, 'original')).toEqual([]);

    const approved = owner('team');
    await approve();
    expect((await approved).items[0].text).toBe('original');

    await editor.command('mcpResources.disconnect', { server: 'team' });
    await owner('team');
    expect(journal(profile, 'original').filter((line) => line === 'started')).toHaveLength(2);

    await define('replaced');
    const changed = owner('team');
    await editor.dialog.waitFor();
    expect(journal(profile, 'replaced')).toEqual([]);
    await approve();
    expect((await changed).items[0].text).toBe('replaced');
  });

  it('offers the sample server when there is no other', async () => {
    profile.setUserServers({});
    profile.write('workspace/.vscode/mcp.json', { servers: {} });
    await editor.showTree();
    await editor.page.getByRole('button', { name: /sample server/i }).click();

    await expect.poll(names).toHaveLength(1);
    const [{ id }] = await api.servers();
    expect(await editor.readText(id, 'file:///welcome.md')).toContain('Tidewater Tea');
  });
});
