import { expect, test } from 'vitest';
import { parseDocument, parseJsonDocument } from '../../src/config/document';
import { parseSetFile } from '../../src/sets/set-file';

test.each(['', '// a comment\n'])('a large file gives the same values and lines as a small one, after %j', (lead) => {
  const file = (history: string) => ({
    projects: { '/a': { history, mcpServers: { wiki: { command: 'other' } } } },
    mcpServers: { wiki: { command: 'node' } },
  });
  const [small, large] = ['', 'x'.repeat(600_000)].map((history) =>
    parseJsonDocument(lead + JSON.stringify(file(history), null, 2)),
  );
  expect(large.value).toMatchObject({ mcpServers: { wiki: { command: 'node' } } });
  for (const path of [
    ['mcpServers', 'wiki'],
    ['projects', '/a', 'mcpServers', 'wiki', 'command'],
  ]) {
    expect(large.lineOf(path)).toBe(small.lineOf(path));
  }
});

const conflict = (ours: string, theirs: string) => ['<<<<<<< HEAD', ours, '=======', theirs, '>>>>>>> main'];

test.each(['\n', '\r\n'])("a set's file with a merge conflict is called that, at its first marker, with %j", (end) => {
  const lines = ['{', '"sets": {', ...conflict('"a": { "items": [] }', '"b": { "items": [] }'), '}', '}'];
  expect(parseSetFile(lines.join(end)).problem).toEqual({
    line: 2,
    message: "Line 3: this is one of git's conflict markers, so finish the merge first.",
  });
});

test.each([
  ['config.toml', '[mcp_servers.a]', 'command = "a"'],
  ['config.yaml', 'mcpServers:', '  - name: a'],
])('so is a merge conflict in %s', (file, start, line) => {
  expect(() => parseDocument(file, [start, ...conflict(line, line)].join('\n'))).toThrow(
    expect.objectContaining({ at: 1, message: expect.stringContaining('conflict markers') }),
  );
});
