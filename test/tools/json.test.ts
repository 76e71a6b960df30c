import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { describe, expect, test } from 'vitest';
import { exactJson, parseExactJson } from '../../src/base/exact-json';
import { readableJson } from '../../src/tools/readable-json';
import { folderWith, open, program } from './support';

describe('long numbers', () => {
  test('keep every digit, and all other JSON is as it was', () => {
    const long = fc.oneof(
      fc.bigInt({ min: -(10n ** 30n), max: 10n ** 30n }).map(String),
      fc.constant('0.12345678901234567890123'),
    );
    const member = fc.oneof(
      long,
      long.map((digits) => `"\\",${digits}"`),
      fc.jsonValue().map((value) => JSON.stringify(value)),
    );
    fc.assert(
      fc.property(fc.array(member), (members) => {
        expect(exactJson(parseExactJson(`[${members.join(', ')}]`))).toBe(`[${members.join()}]`);
      }),
      { seed: 35 },
    );
    expect(() => parseExactJson('[01844674407370955161]')).toThrow(SyntaxError);
  });

  test('go to a server and come back', async () => {
    const script = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
      const { id, method } = JSON.parse(line);
      const result = {
        initialize: '{"protocolVersion":"2025-11-25","capabilities":{"tools":{}}}',
        'tools/list': '{"tools":[{"name":"echo","annotations":{"readOnlyHint":true},"inputSchema":{"properties":{"id":{"type":"integer"},"in":{}}}}]}',
        'tools/call': '{"content":[],"structuredContent":' + /"arguments":(.*?\\]\\})/.exec(line)?.[1] + '}',
      }[method];
      if (id !== undefined) console.log('{"jsonrpc":"2.0","id":' + JSON.stringify(id) + (result ? ',"result":' + result : ',"error":{"code":-32601}') + '}');
    })`;
    const { text } = await open(program(process.execPath, [`${folderWith({ 'echo.cjs': script })}/echo.cjs`]));
    const answer = await text('mcp-tool:echo?id=1844674407370955161&in=[-9007199254740993]');
    expect(answer.replace(/\s/g, '')).toBe('{"id":1844674407370955161,"in":[-9007199254740993]}');
  });
});

describe('readable JSON', () => {
  test('has rows as a table, texts as they read, and the rest under its path', () => {
    const rows =
      '[{"id": 1844674407370955161, "note": "a|b *c*", "price": 1.10}, {"id": "7", "note": null, "tags": ["x y"]}]';
    const json = `{"ok": true, "data": {"rows": ${rows}, "issue": {"body": "Shut.\\nUse \`\`\` it.", "by": {"name": "Ann"}}}}`;
    expect(readableJson(json)).toMatchInlineSnapshot(`
      {
        "change": "JSON as Markdown with rows as a table and texts unescaped",
        "text": "- \`ok\`: true

      \`data.rows\`:

      | # | id | note | price | tags |
      | - | - | - | - | - |
      | 1 | 1844674407370955161 | \`a\\|b *c*\` | 1.10 |  |
      | 2 | "7" | null |  | \`["x y"]\` |

      \`data.issue.body\`:

      \`\`\`\`
      Shut.
      Use \`\`\` it.
      \`\`\`\`

      - \`data.issue.by\`: {"name":"Ann"}
      ",
      }
    `);
  });

  test.each([
    '{"a": {"b": [1, 2]}}',
    '[]',
    '[{}]',
    '[{"a":1},{"b":2},{"c":3}]',
    '['.repeat(50_000) + ']'.repeat(50_000),
  ])('is not made of what has neither, case %#', (json) => expect(readableJson(json)).toBeUndefined());

  test('every value of a table can be read back from the rendered cell', () => {
    const markdown = new MarkdownIt();
    const odd = fc.string({ unit: fc.constantFrom(...'|\\`*_<&" \na1[~'), maxLength: 8 });
    fc.assert(
      fc.property(fc.array(fc.oneof(odd, fc.jsonValue({ maxDepth: 1 })), { minLength: 1 }), (values) => {
        const json = JSON.stringify(values.map((value) => ({ value })));
        fc.pre(values.every((value) => JSON.stringify(value).length < 300));
        const cells = markdown
          .parse(readableJson(json)!.text, {})
          .flatMap(({ children }) => (children ? [children.map(({ content }) => content).join('')] : []));
        const read = (cell: string) =>
          /^(?:["[{]|(?:true|false|null|-?\d+(?:\.\d+)?(?:e[+-]?\d+)?)$)/.test(cell) ? JSON.parse(cell) : cell;
        expect(cells.filter((_, index) => index > 2 && index % 2).map((value) => ({ value: read(value) }))).toEqual(
          JSON.parse(json),
        );
      }),
      { seed: 35, numRuns: 300 },
    );
  });
});
