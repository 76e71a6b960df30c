import { expect, it } from 'vitest';
import { useEditor } from './support/editor';
import { notesServer } from './support/servers';

const FILLER = 'A paragraph.\n\n'.repeat(80);
const editor = useEditor((profile) => ({
  notes: notesServer(profile, 'notes', {
    'start.md': `# Start\n\n[down](#links)\n\n${FILLER}## Links\n\n[the limits](/limits#timeouts) [nowhere](gone.md)\n\n${FILLER}`,
    'limits.md': `# Limits\n\n${FILLER}## Timeouts\n\n${FILLER}`,
  }),
}));

const follow = (name: string) => editor.preview.getByRole('link', { name }).click();
const press = (name: string) => editor.preview.getByRole('button', { name, exact: true }).click();
const expectInSight = (name: string) =>
  expect
    .poll(() =>
      editor.preview.getByRole('heading', { name, exact: true }).evaluate((heading) => {
        const { top } = heading.getBoundingClientRect();
        return top > 0 && top < innerHeight;
      }),
    )
    .toBe(true);

it('links open at their heading, and Back and Forward return to each place that was left', async () => {
  await editor.command('mcpResources.open', { server: 'notes', uri: 'notes://start.md' });
  await follow('down');
  await expectInSight('Links');
  await follow('nowhere');
  await editor.expectPreview('Not found');
  await press('Back');
  await expectInSight('Links');
  await follow('the limits');
  await expectInSight('Timeouts');
  await editor.page.keyboard.press('Alt+ArrowLeft');
  await expectInSight('Links');
  await press('Back');
  await expectInSight('Start');
  await press('Forward');
  await expectInSight('Links');
  await press('Forward');
  await expectInSight('Timeouts');
});
