import { describe, expect, it } from 'vitest';
import { useEditor } from './support/editor';
import { EVERYTHING, journal, notesServer, writeNote } from './support/servers';

const editor = useEditor((profile) => ({
  tidewater: profile.sampleServer,
  everything: EVERYTHING,
  absent: { command: 'a-program-nobody-has' },
  idle: notesServer(profile, 'idle', { 'tides.txt': 'Never read.' }),
  notes: notesServer(profile, 'notes', {
    'tides.txt': 'High tide at noon.',
    'mooring.txt': 'Buoy three',
    'chart.png': '<!doctype html><title>Sign in</title><p>Not a picture</p>',
    'active.md': '# Harmless heading\n\n<img src="x" onerror="document.body.textContent = \'ran\'">\n\n[go](command:x)',
  }),
}));
const open = (server: string, uri: string) => editor.command('mcpResources.open', { server, uri });

describe('the palette', () => {
  it('offers Disconnect only while a server is started', async () => {
    const offered = async () => {
      await editor.command('workbench.action.quickOpen', '>MCP Resources: Disconnect');
      await editor.choice('').waitFor();
      const isOffered = await editor.choice('MCP Resources: Disconnect').isVisible();
      await editor.dismissQuestions();
      return isOffered;
    };
    expect(await offered()).toBe(false);
    await editor.api.list('tidewater');
    await expect.poll(offered).toBe(true);
    await editor.command('mcpResources.disconnect', { server: 'tidewater' });
    await expect.poll(offered).toBe(false);
  });
});

describe('the tree', () => {
  it('starts a server only when its row is expanded', async () => {
    await editor.expand('notes');
    await editor.row('tides.txt').waitFor();
    await editor.row('idle').waitFor();

    expect(journal(editor.profile, 'notes')).toEqual(['started']);
    expect(journal(editor.profile, 'idle')).toEqual([]);
  });

  it("shows a failure on the server's row, one click from its log", async () => {
    await editor.expand('absent');
    await expect.poll(() => editor.row('absent').innerText()).toContain('a-program-nobody-has');
    await editor.clickRowAction('absent', 'Show Log');
    await expect.poll(() => editor.page.locator('.part.panel').innerText()).toContain('a-program-nobody-has');
    await editor.command('workbench.action.closePanel');
  });

  it('previews a resource on a click', async () => {
    await editor.expand('notes');
    await editor.row('tides.txt').click();
    await editor.expectPreview('High tide at noon.');
    await editor.expectPreview('notes://tides.txt');
  });

  it('follows a change of the list', async () => {
    await editor.expand('notes');
    await editor.row('tides.txt').waitFor();
    // Repeated, because an announcement that comes before the subscription is rightly lost.
    const announce = () => {
      writeNote(editor.profile, 'notes', 'added.txt', 'New.');
      return editor.row('added.txt').isVisible();
    };
    await expect.poll(announce, { interval: 2000 }).toBe(true);
  });
});

describe('the preview', () => {
  it.each([
    ['tidewater', 'file:///runbooks/deploy.md', 'Deploy runbook'],
    ['tidewater', 'file:///data/orders.csv', '48201'],
    ['tidewater', 'file:///data/schema.sql', 'CREATE TABLE products'],
    ['everything', 'demo://resource/static/document/architecture.md', 'Everything Server'],
    ['everything', 'demo://resource/dynamic/text/7', 'Resource 7'],
  ])('shows %s %s', async (server, uri, text) => {
    await open(server, uri);
    await editor.expectPreview(text);
  });

  it('decodes an image', async () => {
    await open('tidewater', 'file:///guides/architecture.png');
    const image = editor.preview.locator('img').first();
    await expect.poll(() => image.evaluate((element: HTMLImageElement) => element.naturalWidth)).toBe(820);
  });

  it('says when the bytes are not what the server claims', async () => {
    await open('notes', 'notes://chart.png');
    await editor.expectPreview(/image\/png.*HTML/);
    await editor.expectPreview('<p>Not a picture</p>');
  });

  it('gives Markdown neither a script nor a command link', async () => {
    await open('notes', 'notes://active.md');
    await editor.preview.getByRole('heading', { name: 'Harmless heading' }).waitFor();
    expect(await editor.preview.locator('[onerror], a[href^="command:"]').count()).toBe(0);
  });

  it('follows a value that announces its changes', async () => {
    await open('tidewater', 'status://order-queue.json');
    await editor.expectPreview(/packedToday\W+\d+/);
    const packed = async () =>
      Number(/packedToday\D+(\d+)/.exec(await editor.preview.locator('body').innerText())?.[1]);
    const first = await packed();
    // Two changes: a single one could be the read that follows subscribing.
    await expect.poll(packed).toBeGreaterThanOrEqual(first + 14);
  });
});

describe('comparing', () => {
  it('shows what changed since the previous version in the diff editor', async () => {
    writeNote(editor.profile, 'notes', 'berth.txt', 'Berth four');
    await open('notes', 'notes://berth.txt');
    await editor.expectPreview(/live.*Berth four/);
    writeNote(editor.profile, 'notes', 'berth.txt', 'Berth nine');
    await editor.expectPreview('Berth nine');

    void editor.command('mcpResources.compare', { server: 'notes', uri: 'notes://berth.txt' });
    await editor.choice('Its previous version').click();
    const diff = editor.page.locator('.part.editor .monaco-diff-editor');
    await expect.poll(() => diff.innerText()).toMatch(/Berth\sfour[^]*Berth\snine/);
  });
});

describe('a template', () => {
  const fill = (server: string, uriTemplate: string) =>
    editor.command('mcpResources.fillTemplate', { server, uriTemplate });

  it('suggests values that depend on the earlier ones, also after going back', async () => {
    void fill('tidewater', 'metrics://{service}/{metric}');
    await editor.choice('warehouse').click();
    await editor.choice('packing-time').waitFor();
    expect(await editor.picker.innerText()).not.toContain('error-rate');

    await editor.picker.getByRole('button', { name: /^Back/ }).click();
    await editor.choice('warehouse').waitFor();
    await editor.choice('checkout').waitFor();
    await editor.picker.locator('input:visible').fill('check');
    await editor.choice('checkout').click();
    await editor.choice('error-rate').click();
    await editor.expectPreview('metrics://checkout/error-rate');
    await editor.expectPreview('percent');

    // The metric of the old service is no default for the new one.
    await editor.preview.getByRole('button', { name: /^More Actions/ }).click();
    await editor.preview.getByText('Edit Values').click();
    await editor.choice('warehouse').click();
    await editor.choice('packing-time').waitFor();
    expect(await editor.picker.locator('input:visible').inputValue()).toBe('');
    expect(await editor.picker.innerText()).not.toContain('error-rate');
  });

  it('encodes typed text, and skips an optional variable on Enter', async () => {
    void fill('notes', 'lookup://{phrase}{?limit}');
    await editor.picker.locator('input:visible').fill('ebb & flow');
    await editor.choice('ebb & flow').click();
    await expect.poll(() => editor.picker.locator('input:visible').inputValue()).toBe('');
    await editor.page.keyboard.press('Enter');
    await editor.expectPreview('Looked up <lookup://ebb%20%26%20flow>');
  });
});

describe('search', () => {
  it('finds a resource of any connected server from a few letters, and starts no other server', async () => {
    await Promise.all([editor.api.list('tidewater'), editor.api.list('everything')]);
    await editor.openBox('search');
    const input = editor.picker.locator('input:visible');
    await input.fill('how-it-works');
    await editor.choice('how-it-works.md').waitFor();
    await input.fill('pay outage');
    await editor.choice('payment-outage.md').click();

    await editor.expectPreview('payment timeouts on Thursday');
    expect(journal(editor.profile, 'idle')).toEqual([]);
  });

  it('shows a recent resource once, and offers a URI that is not listed before those that resemble it', async () => {
    await open('everything', 'demo://resource/static/document/architecture.md');
    await editor.openBox('search');
    await editor.choice('recently opened').waitFor();
    expect(await editor.picker.locator('.monaco-list-row', { hasText: 'architecture.md' }).count()).toBe(1);

    await editor.picker.locator('input:visible').fill('notes://tide.txt');
    await expect.poll(() => editor.choice('').innerText()).toContain('Use this URI');
  });
});
