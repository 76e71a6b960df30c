import { describe, expect, it } from 'vitest';
import { useChat } from './support/chat';
import { useEditor } from './support/editor';
import { journal, notesServer } from './support/servers';

const QUESTION = 'How often are failed webhooks retried?';
const DELIVERY = `# Delivery\n\n${'Each event is signed before it leaves.\n\n'.repeat(40)}## Failures\n\nA webhook that fails is retried **six times**.\n`;

const editor = useEditor((profile) => ({
  wiki: notesServer(profile, 'wiki', {
    'delivery.md': DELIVERY,
    'groups.md': '# Groups\n\nMemberships are copied nightly.\n',
    'logo.png': Buffer.from('not read'),
    'map.png': Buffer.from('not read'),
  }),
  logs: notesServer(
    profile,
    'logs',
    Object.fromEntries(Array.from({ length: 30 }, (_, day) => [`${day}.txt`, 'tick\n'.repeat(150)])),
  ),
  broken: { command: 'no-such-program' },
}));
const chat = useChat(editor);
const type = (text: string) => editor.picker.locator('input[type=text]:visible').fill(text);
const marked = () => editor.preview.locator('article .marked').allInnerTexts();
const FAILURES = ['Failures', 'A webhook that fails is retried six times.'];

describe('Find Passages', () => {
  it('asks once where to look, names what it did not search, and previews at the lines', async () => {
    await editor.openBox('findPassages', { query: QUESTION });
    await editor.choice('wiki').click();
    await editor.picker.getByRole('button', { name: 'OK' }).click();
    await editor.choice(/Delivery › Failures.*is retried six times\./).waitFor();
    await expect
      .poll(() => editor.picker.innerText())
      .toContain('Searched 2 of 4 resources. Not searched: logo.png, map.png');
    await editor.page.keyboard.press('Enter');
    await expect.poll(marked).toEqual(FAILURES);
  });

  it('is offered by the search where no name fits, and attaches the best as one chip', async () => {
    await chat.startDraft();
    await editor.openBox('search');
    await type('failed webhooks retried');
    await editor.choice('Find Passages').click();
    await editor.choice('Attach the Best').click();
    await expect.poll(() => chat.chips.allInnerTexts()).toEqual([expect.stringContaining('wiki · delivery.md')]);
  });

  it('finds exact text and expressions, says what is wrong with one, and attaches the lines', async () => {
    const toggle = (name: string) => editor.picker.getByRole('checkbox', { name }).click();
    const shown = () => editor.picker.innerText();
    await chat.startDraft();
    await editor.openBox('findPassages', { query: 'ships are cop' });
    await toggle('Find Exact Text');
    await editor.choice(/Groups.*groups\.md · line 3.*Memberships are copied/).waitFor();
    await type('(six|night');
    await expect.poll(shown).toContain('0 matching lines');
    await toggle('Use Regular Expression');
    await expect.poll(shown).toContain('Unterminated group');
    await type('(six|night)');
    await expect.poll(shown).toContain('2 matching lines');
    await editor.choice('Attach All Matches').click();
    await expect.poll(() => chat.chips.allInnerTexts()).toEqual([expect.stringContaining('2 ')]);
  });

  it('adds the section of a passage to a set, and pins its resource', async () => {
    await editor.openBox('findPassages', { query: QUESTION });
    const press = async (name: string) => {
      await editor.choice('Failures').hover();
      await editor.choice('Failures').getByRole('button', { name }).click();
    };
    await press('Add to Set');
    await editor.picker.getByText('New Set').first().waitFor();
    await type('hooks');
    await editor.page.keyboard.press('Enter');
    await press('Pin');
    await editor.page.getByText('Pinned', { exact: true }).first().waitFor();
    await editor.dismissQuestions();
    await editor.expand('hooks');
    await editor.row('delivery.md § Failures').waitFor();
  });
});

describe('the search, with servers that do not run', () => {
  it('answers from a remembered list and from the pins, until the lists are forgotten', async () => {
    for (const server of ['wiki', 'logs']) await editor.command('mcpResources.disconnect', { server });
    const before = journal(editor.profile, 'wiki');
    await editor.openBox('search');
    await type('groups');
    await editor.choice(/groups\.md.*listed /).waitFor();
    await type('txt');
    await editor.choice(/^Connect 3 servers/).waitFor();
    await editor.dismissQuestions();
    await expect.poll(() => editor.row('wiki').innerText()).toMatch(/listed /);

    await editor.command('mcpResources.forgetLists');
    await editor.openBox('search');
    await type('deliv');
    await editor.choice(/delivery\.md.*pinned/).waitFor();
    await type('groups');
    await expect.poll(() => editor.choice('').innerText()).toMatch(/^Connect 3 servers to search/);
    expect(journal(editor.profile, 'wiki')).toEqual(before);
  });

  it('says why a connection failed', async () => {
    await editor.openBox('search');
    await editor.choice('Connect 3 servers').click();
    await editor.choice(/Retry broken.*not found/).waitFor();
  });
});
