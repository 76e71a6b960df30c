import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { AnswerText } from '../../src/agents/answer-text';
import { parsePrompt } from '../../src/agents/asked';

const render = (markdown: string) => new MarkdownIt().render(markdown);
const shown = (pieces: string[], text = new AnswerText()) =>
  pieces.map((piece) => text.take(piece)).join('') + text.end();

test('no answer becomes an image or a link, wherever it is cut', () => {
  const parts = [
    '![a](https://x.test/a)',
    '![a]',
    '[a]',
    '(command:x)',
    ': https://x.test/a',
    '<command:x>',
    '```',
    '~~~',
    '`'.repeat(13),
    '\n',
    '\n',
    '\r',
    '  ',
    '- ',
    '> ',
    '`',
    '\\',
    '<pre>',
  ];
  let seed = 3;
  const next = (below: number) => (seed = (seed * 48271) % 2147483647) % below;
  for (let round = 0; round < 2000; round++) {
    const answer = Array.from({ length: 14 }, () => parts[next(parts.length)]).join('');
    const cut = next(answer.length);
    expect(render(shown([answer.slice(0, cut), answer.slice(cut)])), JSON.stringify(answer)).not.toMatch(/<img|<a /);
  }
});

test('code stays as it is, and only prose cites', () => {
  const text = new AnswerText();
  const html = render(shown(['Six [1][2], or [3, 99]. Not `a[7]`.\n  ```rust\n  vec![8](x)'], text));
  expect(html).toContain('<code class="language-rust">vec![8](x)\n</code>');
  expect([...text.cited]).toEqual([1, 2, 3, 99]);
});

test('in: names servers and sets anywhere in a prompt', () => {
  expect(parsePrompt('in:wiki, how do I log in: or plugin:x IN:"team notes"')).toEqual({
    question: 'how do I log in: or plugin:x',
    names: ['wiki', 'team notes'],
  });
});
