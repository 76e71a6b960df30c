import fc from 'fast-check';
import { parse } from 'jsonc-parser';
import { describe, expect, test } from 'vitest';
import { joinCommandLine, splitCommandLine } from '../../../src/core/config/command-line';
import { parseNewServer, suggestName, withServer, type NewServer } from '../../../src/core/config/new-server';

const wiki: NewServer = { type: 'http', url: 'https://wiki.test' };
const added = (text: string, name = 'wiki'): string => String(withServer(Buffer.from(text), name, wiki));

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
  ])('%s', (typed, platform, expected, name) => {
    const server = parseNewServer(typed, platform);
    expect(server).toMatchObject(expected);
    expect(suggestName(server as NewServer)).toBe(name);
  });

  test.each(['', 'A=1', 'localhost:8080/mcp', 'ws://wiki.test', 'https://', '{"command": "a"}'])(
    '%j is explained',
    (typed) => {
      expect(parseNewServer(typed, 'linux')).toBeTypeOf('string');
    },
  );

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
    expect(withServer(encode('\ufeff{} // café'), 'wiki', wiki)).toEqual(encode(`\ufeff${added('{} // café')}`));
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
