import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { FakeHost, USER } from './fake-host';

const CODEX = '/home/ada/.codex/config.toml';
const TIDY = '{\n  "servers": {\n    "café": { "type": "stdio", "command": "wiki" }\n  }\n}\n';
const serversOf = (content: unknown, path = USER): FakeHost['servers'] => new FakeHost({ [path]: content }).servers;

describe('files as people save them', () => {
  test.each<[string, unknown]>([
    ['a byte order mark', `\ufeff${TIDY}`],
    ['UTF-16', Buffer.from(`\ufeff${TIDY}`, 'utf16le')],
    ['big-endian UTF-16', Buffer.from(`\ufeff${TIDY}`, 'utf16le').swap16()],
    ['CRLF', TIDY.replaceAll('\n', '\r\n')],
    ['CR', TIDY.replaceAll('\n', '\r')],
    ['comments', TIDY.replaceAll('\n', ' /* a */ // b\n')],
    ['trailing commas', TIDY.replace('" }', '", },')],
    ['capitals', TIDY.replace(/servers|type|stdio|command/g, (word) => word.toUpperCase())],
    ["another client's section", TIDY.replace('servers', 'mcpServers')],
    ['a note among the servers', TIDY.replace('" }', '" }, "//": "ask Ada"')],
  ])('%s', (_title, content) => {
    expect(serversOf(content)).toEqual(serversOf(TIDY));
    expect(serversOf(content)).toMatchObject([{ name: 'café', locations: [{ file: USER, line: 2 }] }]);
  });

  test.each(['', ' \n', '// nothing yet', '{}', '{"servers": null}'])('%j has no servers and no fault', (content) => {
    expect(serversOf(content)).toEqual([]);
  });

  test('.mcp.json may leave out its section', () => {
    expect(serversOf({ wiki: { command: 'wiki' } }, '/shop/.mcp.json')).toMatchObject([{ key: 'portable/wiki' }]);
  });
});

describe('a broken file is one row with its line', () => {
  test.each<[string, string, number, RegExp]>([
    [USER, '{\n"servers": {\n"a": {}\n"b": {}}}', 3, /comma is missing/],
    [USER, '{\n"a": "C:\\Users\\hunter2"}', 1, /backslash/],
    [USER, '{\n\n“servers”: {}}', 2, /straight double quotes/],
    [USER, '{\n"servers": []}', 1, /"servers" must be an object/],
    [USER, '["hunter2"]', 0, /one object/],
    [USER, '['.repeat(100_000), 0, /nested too deeply/],
    [USER, JSON.stringify({ servers: { ...Array.from({ length: 5001 }, () => ({})) } }), 0, /5000 servers at most/],
    [CODEX, '[mcp_servers.a]\ncommand = "a"\ntoken = hunter2', 2, /not valid TOML/],
  ])('case %#', (path, content, line, message) => {
    const servers = serversOf(content, path);
    const unusable = { reason: 'broken-file', message: expect.stringMatching(message) };
    expect(servers).toMatchObject([{ locations: [{ file: path, line }], unusable }]);
    expect(JSON.stringify(servers)).not.toContain('hunter2');
  });

  test('also when it stands for several places', () => {
    expect(serversOf('{', '/home/ada/.claude.json')).toMatchObject([{ source: 'Claude Code' }]);
  });
});

describe('a broken entry fails alone', () => {
  test.each<[unknown, RegExp]>([
    [{ args: 7 }, /Line 5: "args" of this server must be a list/],
    [{ command: 'a', args: ['x', {}] }, /Line 8: each item of "args" .* must be text/],
    [{ command: { a: 1 } }, /"command" .* must be text/],
    [{ command: 'a', env: { KEY: ['hunter2'] } }, /"env.KEY"/],
    [{ command: 'a', disabled: 'perhaps' }, /true or false/],
    [{ command: 'a\0' }, /NUL/],
    [{ command: 'caf\ufffd' }, /save the file as UTF-8/],
    [{ type: 'websocket', url: 'ws://a' }, /"stdio", "http" or "sse"/],
    [{ type: 'stdio', url: 'https://a.test' }, /needs a "command"/],
    [{}, /Line 4: .*needs a "url"/],
    ['hunter2', /must be an object/],
    [null, /must be an object/],
    [{ command: '${input:absent}' }, /\$\{input:absent\}/],
    [{ command: '${input:empty}' }, /input "empty" needs "options"/],
  ])('%j', (broken, message) => {
    const servers = JSON.stringify({ broken, fine: { command: 'a' } }, null, 1);
    const [first, second] = serversOf(
      `{"inputs": [7, {"id": "empty", "type": "pickString"}],\n\n"servers": ${servers}}`,
    );
    expect(first?.unusable).toEqual({ reason: 'broken-entry', message: expect.stringMatching(message) });
    expect(JSON.stringify(first)).not.toContain('hunter2');
    expect(second).not.toHaveProperty('unusable');
  });

  test('in TOML too', () => {
    const content =
      'model = "x"\n[mcp_servers.fine]\ncommand = "a"\n\n[mcp_servers."my wiki"]\nurl = "https://a.test"\nbearer_token = "x"';
    expect(serversOf(content, CODEX)).toMatchObject([
      { name: 'fine', locations: [{ line: 1 }] },
      {
        name: 'my wiki',
        locations: [{ line: 6 }],
        unusable: { message: expect.stringContaining('bearer_token_env_var') },
      },
    ]);
  });
});

describe('properties', () => {
  test('any bytes give rows, not an exception', () => {
    const damaged = fc
      .tuple(fc.nat(TIDY.length), fc.string())
      .map(([at, text]) => TIDY.slice(0, at) + text + TIDY.slice(at + 1));
    const property = fc.property(fc.oneof(fc.uint8Array(), damaged), fc.constantFrom(USER, CODEX), (content, path) => {
      for (const { locations } of serversOf(content, path)) expect(locations[0]?.line).toBeGreaterThanOrEqual(0);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  test('any entries give one row each, with keys of their own, and leave a sound neighbour alone', () => {
    const field = fc.constantFrom(
      'type',
      'command',
      'args',
      'env',
      'url',
      'headers',
      'oauth',
      'transport',
      'disabled',
      'toString',
    );
    const entries = fc.dictionary(fc.string(), fc.dictionary(field, fc.jsonValue({ maxDepth: 2 })));
    const property = fc.property(entries, (others) => {
      const servers = { ...others, sound: { command: 'a' } };
      const rows = serversOf({ servers });
      expect(new Set(rows.map(({ key }) => key)).size).toBe(Object.keys(servers).length);
      expect(rows.find(({ name }) => name === 'sound')).not.toHaveProperty('unusable');
    });
    fc.assert(property, { seed: 2, numRuns: 300 });
  });
});
