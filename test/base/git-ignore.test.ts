import { expect, test } from 'vitest';
import { isGitIgnored } from '../../src/base/git-ignore';

const FILES: Record<string, string> = {
  '': '\uFEFFbuild/\r\n# notes.md\r\n*.log\r\n/top.txt\r\n!keep.log\r\n',
  app: '!build/\n/local.json\ncache/  \ndocs/draft.md\n!debug.log\n\\#hash\n',
  'app/deep': '*.md\n!README.md\n',
  'pages/[id]': 'secret.txt\n',
  build: '!*\n',
};

// As `git check-ignore` answers.
test.each([
  ['build/a.txt', true],
  ['lib/build/a.txt', true],
  ['lib/build', false],
  ['notes.md', false],
  ['lib/a.log', true],
  ['lib/keep.log', false],
  ['top.txt', true],
  ['lib/top.txt', false],
  ['app/build/a.txt', false],
  ['app/build/a.log', true],
  ['app/local.json', true],
  ['app/deep/local.json', false],
  ['local.json', false],
  ['app/deep/cache/a.txt', true],
  ['app/docs/draft.md', true],
  ['app/lib/docs/draft.md', false],
  ['app/lib/debug.log', false],
  ['app/#hash', true],
  ['app/deep/er/a.md', true],
  ['app/deep/README.md', false],
  ['pages/[id]/secret.txt', true],
  ['pages/i/secret.txt', false],
  ['.../a.log', true],
])('%s is ignored: %s', async (path, expected) => {
  expect(await isGitIgnored(path.split('/'), (folder) => Promise.resolve(FILES[folder.join('/')]))).toBe(expected);
});
