import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { describe, expect, test } from 'vitest';
import { joinCommandLine, splitCommandLine } from '../../src/config/command-line';
import { asPortable, withServer } from '../../src/config/add-to-file';
import { type Addition, parseNewServer, type NewServer } from '../../src/config/new-server';
import { withSecretsAsInputs } from '../../src/config/secret-inputs';
import { FakeHost, USER } from './fake-host';

const wiki: NewServer = { type: 'http', url: 'https://wiki.test' };
const addition: Addition = { server: wiki, suggestedName: '', inputs: [] };
const added = (text: string, name = 'wiki'): string => String(withServer(Buffer.from(text), name, addition));

describe('what the user types', () => {
  test.each<[string, NodeJS.Platform, object, string]>([
    [' https://mcp.wiki.test/a?b=%7e ', 'linux', { type: 'http', url: 'https://mcp.wiki.test/a?b=%7e' }, 'wiki'],
    ['http://127.0.0.1:8080', 'linux', { type: 'http' }, 'server'],
    ['npx -y @scope/server-notes@1.2', 'linux', { command: 'npx', args: ['-y', '@scope/server-notes@1.2'] }, 'notes'],
    [
      `A=1 uvx git-mcp --in="a b" 'c"' d\\ e ""`,
      'linux',
      { env: { A: '1' }, args: ['git-mcp', '--in=a b', 'c"', 'd e', ''] },
      'git',
    ],
    [
      '"C:\\Program Files\\node.exe" C:\\notes.js',
      'win32',
      { command: 'C:\\Program Files\\node.exe', args: ['C:\\notes.js'] },
      'notes',
    ],
    ['node /srv/weather/dist/index.js', 'linux', {}, 'weather'],
    ['$ npx @playwright/mcp@latest', 'linux', { command: 'npx' }, 'playwright'],
    ['npx mcp-remote https://mcp.wiki.test/a?b=1&c=2', 'linux', {}, 'wiki'],
    ['server.py "a | b" ${env:HOME}', 'linux', { args: ['a | b', '${env:HOME}'] }, 'server'],
    [
      '{ "mcpServers": { "db": { "command": "a", "env": { "A": "${B}" } } } }',
      'linux',
      { env: { A: '${env:B}' } },
      'db',
    ],
    ['"db": { "serverUrl": "https://h" },', 'linux', { type: 'http', url: 'https://h' }, 'db'],
    [
      '{"mcp": {"servers": {"db": {"type": "local", "command": ["a", "b"]}}}}',
      'linux',
      { command: 'a', args: ['b'] },
      'db',
    ],
    ['{"command": "a", "env": {"A": null}}', 'linux', { env: { A: null } }, 'a'],
    [
      'claude mcp add --scope user db \\  -e A=1 B=2 -- npx -y db-mcp --url x',
      'linux',
      { command: 'npx', args: ['-y', 'db-mcp', '--url', 'x'], env: { A: '1', B: '2' } },
      'db',
    ],
    [
      'claude mcp add --transport sse db https://h/sse --header "X-Team: a b"',
      'linux',
      { type: 'sse', url: 'https://h/sse', headers: { 'X-Team': 'a b' } },
      'db',
    ],
    ['gemini mcp add db npx -y db-mcp', 'linux', { command: 'npx', args: ['-y', 'db-mcp'] }, 'db'],
    [
      'codex mcp add db --url=https://h --bearer-token-env-var T',
      'linux',
      { url: 'https://h', headers: { Authorization: 'Bearer ${env:T}' } },
      'db',
    ],
    [`claude mcp add-json db '{"command": "a"}'`, 'linux', { command: 'a' }, 'db'],
    [`code --add-mcp '{"name": "db", "command": "a"}'`, 'linux', { command: 'a' }, 'db'],
    ['{"command": "uvx", "args": ["mcp-server-time"]}', 'linux', { type: 'stdio' }, 'time'],
  ])('%s', (typed, platform, expected, name) => {
    expect(parseNewServer(typed, platform)).toMatchObject({ server: expected, suggestedName: name });
  });

  test.each([
    ['claude mcp add --fast db a', /--fast/],
    ['claude mcp add db', /names no command/],
    ...['', 'A=1'].map((typed) => [typed, /Type a command/]),
    ...['localhost:8080/mcp', 'wiki.test/mcp', 'mcp.wiki.com', 'ws://wiki.test', 'https://'].map((typed) => [
      typed,
      /starts with http/,
    ]),
    ...['cd a && wiki', 'wiki | tee log', 'wiki 2>/dev/null', 'export A=1; wiki', 'wiki $(pwd)'].map((typed) => [
      typed,
      /No shell/,
    ]),
    ['wiki --root $HOME', /Write \$\{env:HOME\}/],
    ['{"a": {"command": "a"}, "b": {"url": "b"}}', /holds 2 servers/],
    ['{"mcpServers": {', /is missing/],
    ['{"command": "a", "args": ["${PORT:-80}"]}', /replace \$\{PORT:-80\} with a value/],
    ['{"url": "https://h", "headersHelper": "get-token"}', /cannot run a helper/],
  ] as [string, RegExp][])('%j is explained', (typed, message) => {
    expect(parseNewServer(typed, 'linux')).toMatch(message);
  });

  test.each<[string, object, string[]]>([
    [
      'API_KEY=hunter2 MODE=fast wiki --token hunter2 pg://ada:hunter2@db/a',
      { args: ['--token', 'hunter2', 'pg://ada:hunter2@db/a'], env: { API_KEY: 'hunter2', MODE: 'fast' } },
      [],
    ],
    [
      '{"url": "https://h/mcp?api_key=hunter2", "headers": {"Authorization": "Bearer hunter2"}}',
      { url: 'https://h/mcp?api_key=hunter2', headers: { Authorization: 'Bearer hunter2' } },
      [],
    ],
    [
      '{"url": "https://h", "oauth": {"clientId": "wiki", "clientSecret": "hunter2"}}',
      { oauth: { clientId: 'wiki', clientSecret: 'hunter2' } },
      [],
    ],
    [
      '{"command": "a", "env": {"TOKEN": "<YOUR_TOKEN>"}}',
      { env: { TOKEN: 'typed-wiki-token-2' } },
      ['input wiki-token-2'],
    ],
    [
      '{"inputs": [{"id": "k"}], "servers": {"a": {"command": "a", "env": {"TOKEN": "${input:k}"}}}}',
      { env: { TOKEN: 'typed-k' } },
      ['input k'],
    ],
  ])('no secret of %s is written, and none that was typed is asked for', async (typed, launch, questions) => {
    const { addition, answers } = withSecretsAsInputs(parseNewServer(typed, 'linux') as Addition, 'wiki', [
      'wiki-token',
    ]);
    const text = String(withServer(Buffer.from('{"inputs": [{"id": "wiki-token"}]}'), 'wiki', addition));
    expect(text).not.toMatch(/hunter2|YOUR/);
    const host = new FakeHost({ [USER]: text });
    await host.launcher.saveInputs(host.server(), answers);
    expect((await host.prepare()).launch).toMatchObject(launch);
    expect(host.events).toEqual(questions);
  });

  test('a file without inputs gets the list', () => {
    const inputs = [{ id: 'a' }, { id: 'b' }];
    expect(parse(String(withServer(Buffer.from(''), 'wiki', { ...addition, inputs })))).toEqual({
      inputs,
      servers: { wiki },
    });
  });

  test('a command line that is shown can be typed again', () => {
    const words = fc.array(fc.string({ unit: fc.constantFrom('a', ' ', '"', "'", '$', '=') }));
    fc.assert(
      fc.property(words, (line) => void expect(splitCommandLine(joinCommandLine(line), 'linux')).toEqual(line)),
      { seed: 4 },
    );
  });
});

describe('adding to mcp.json', () => {
  test('keeps indentation, line ends, and each comment with its server', () => {
    const lines = ['{', '  "servers": {', '    // ours', '    "old": { "command": "a" }, // slow', '  }', '}'];
    const entry = ['    "wiki": {', '      "type": "http",', '      "url": "https://wiki.test"', '    },'];
    expect(added(lines.join('\r\n'))).toBe(lines.toSpliced(2, 0, ...entry).join('\r\n'));
  });

  test.each<[string, (text: string) => Buffer]>([
    ['UTF-8', (text) => Buffer.from(text)],
    ['UTF-16', (text) => Buffer.from(text, 'utf16le')],
    ['big-endian UTF-16', (text) => Buffer.from(text, 'utf16le').swap16()],
  ])('keeps %s with a byte order mark', (_title, encode) => {
    expect(withServer(encode('\ufeff{} // café'), 'wiki', addition)).toEqual(encode(`\ufeff${added('{} // café')}`));
  });

  test('uses the section that the file has', () => {
    expect(parse(added('{"mcpServers": {}}'))).toEqual({ mcpServers: { wiki } });
  });

  test.each(['{"servers": {', '[]', '{"servers": []}', '{"servers": {"wiki": 1}}'])('refuses %s', (text) => {
    expect(() => added(text)).toThrow(/missing|must|already/);
  });

  test('loses no comment and changes no other value, wherever the comments are', () => {
    const tokens = fc.constantFrom(
      '',
      '{ }',
      '{ "inputs" : [ ] , }',
      '{ "servers" : { } }',
      '{ "servers" : { "a" : { } , "b" : 1 , } }',
    );
    const gaps = fc.infiniteStream(fc.constantFrom('', ' ', '\n', '\n\t', '/* note */', '// note\n'));
    const property = fc.property(
      tokens,
      gaps,
      fc.string().map((name) => `n${name}`),
      (spaced, gap, name) => {
        const text = ` ${spaced} `.replaceAll(' ', () => String(gap.next().value));
        const [before = {}, result] = [parse(text), added(text, name)];
        expect(result.split('note')).toHaveLength(text.split('note').length);
        expect(parse(result)).toEqual({ ...before, servers: { ...before.servers, [name]: wiki } });
        expect(() => added(result, 'another')).not.toThrow();
      },
    );
    fc.assert(property, { seed: 5, numRuns: 1000 });
  });
});

test.each<[object, boolean, boolean]>([
  [{ command: 'a', env: { A: '${env:B}' } }, true, true],
  [{ type: 'sse', url: 'https://h' }, true, false],
  [{ command: 'a', args: ['${workspaceFolder}'] }, false, false],
  [{ command: 'a', args: ['$HOME'] }, false, false],
  [{ command: 'a', envFile: '.env' }, false, false],
  [{ command: 'a', env: { API_KEY: 'marmalade' } }, false, false],
])("Copilot's files can hold %j for the user (%s) and the workspace (%s)", (entry, ...holds) => {
  const secured = withSecretsAsInputs(parseNewServer(JSON.stringify(entry), 'linux') as Addition, 'db', []).addition;
  const spelled = JSON.parse(JSON.stringify(entry).replace('env:B', 'B'));
  expect([asPortable(secured, 'user'), asPortable(secured, 'workspace')]).toEqual(
    holds.map((does) => (does ? expect.objectContaining(spelled) : undefined)),
  );
});
