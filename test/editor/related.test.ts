import { beforeAll, expect, it } from 'vitest';
import { useEditor } from './support/editor';

/** Answers as DBHub does, for a table `hub` to which six others refer. */
const DATABASE = `
  const names = ['hub', 'a', 'b', 'c', 'd', 'e', 'f'];
  const pairs = (some) => some.map((name) => ['main', name]);
  function rowsOf(sql) {
    if (sql.startsWith('select *')) return [{ id: 1, city: 'Saltmarsh' }];
    const name = names[/rowid = (\\d)/.exec(sql)?.[1]];
    const [refersTo, referredBy] = name === 'hub' ? [[], pairs(names.slice(1))] : [pairs(['hub']), []];
    const described = { name: ['main', name], text: 'CREATE TABLE ' + name + ' ();', refersTo, referredBy };
    return [{ answer: JSON.stringify(name ? described : names.map((each, id) => ['main', each, 'table', each, id])) }];
  }
  const tool = { name: 'execute_sql', title: 'Execute SQL (sqlite)', annotations: { readOnlyHint: true }, inputSchema: { properties: { sql: {} } } };
  require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
    const { id, method, params } = JSON.parse(line);
    const result = {
      initialize: () => ({ protocolVersion: '2025-11-25', capabilities: { tools: {} } }),
      'tools/list': () => ({ tools: [tool] }),
      'tools/call': () => ({ content: [{ type: 'text', text: JSON.stringify({ data: { rows: rowsOf(params.arguments.sql) } }) }] }),
    }[method]?.();
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...(result ? { result } : { error: { code: -32601 } }) }));
  });`;

const editor = useEditor(() => ({ shop: { command: process.execPath, args: ['-e', DATABASE.replaceAll('\n', ' ')] } }));
const attached = async () => (await editor.clipboard()).match(/(?<=CREATE TABLE )\w+/g);

beforeAll(() => editor.configure('mcpResources.attach.target', 'clipboard'));

it('attaches a table with its neighbours, one step far', async () => {
  await editor.command('mcpResources.attach', { server: 'shop', uri: 'table://main/a', related: true });
  expect(await attached()).toEqual(['a', 'hub']);
});

it('lets the user untick some of many neighbours', async () => {
  await editor.expand('shop');
  await editor.chooseFromMenu('hub', 'Attach with Related');
  await editor.choice(/^c$/).click();
  await editor.picker.getByRole('button', { name: 'OK' }).click();
  await expect.poll(attached).toEqual(['hub', 'a', 'b', 'd', 'e', 'f']);
});

it('links to a neighbour in the preview, and shows its rows as a table', async () => {
  await editor.command('mcpResources.open', { server: 'shop', uri: 'table://main/a' });
  await editor.preview.getByRole('button', { name: 'hub' }).click();
  await editor.expectPreview('Referenced by: a, b');
  await editor.command('mcpResources.sampleRows');
  await editor.preview.getByRole('cell', { name: 'Saltmarsh' }).waitFor();
});
