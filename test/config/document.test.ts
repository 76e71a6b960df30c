import { expect, test } from 'vitest';
import { parseJsonDocument } from '../../src/config/document';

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
