import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { readHtml } from '../../src/content/outline/html';
import { headingsOf, sectionsIn } from '../../src/content/outline/outline';

const API = {
  openapi: '3.1.0',
  info: { title: 'A' },
  paths: { '/pets': { parameters: [], get: { tags: ['a:b'] } } },
  components: { schemas: { Pet: { type: 'object' } } },
};
const API_OUTLINE = '1 openapi|1 info|1 paths|2 /pets|3 GET /pets|1 components|2 schemas|3 Pet';

test.each([
  ['markdown', '\ufeff# A #\n<!--\n# no\n-->\n- ```sh\n  # no\n  ```\n\nB\nb\n---\n\n- item\n---\n', '1 A|2 B b'],
  ['markdown', "import T from './t';\n\n<Tabs>\n  ## A {#a}\n</Tabs>\n{/*\n# no\n*/}\n# C#\n", '2 A|1 C#'],
  ['asciidoc', '= A\n:toc:\n\n----\n== no\n----\n\n[[b]]\n== *B* ==\n\n////\n= no\n////\n\n=== C\n', '1 A|2 B|3 C'],
  [
    'rst',
    '===\n A\n===\n\nB ``b``\n=======\n\n::\n\n  no\n  --\n\n-----\n\n:mod:`c`\n~~~~~~~~\n\nD\n==\n\nnot one\n--\n',
    '1 A|2 B b|3 c|2 D',
  ],
  [
    'html',
    '<h1>A &amp; <i>a</i><a href="#">¶</a></h1><script>"<h2>no</h2>"</script><!-- <h2>no</h2> --><H2\nid=b>B</H2>',
    '1 A & a|2 B',
  ],
  ['openapi', JSON.stringify(API), API_OUTLINE],
  ['openapi', JSON.stringify(API, null, 2), API_OUTLINE],
  [
    'openapi',
    "openapi: 3.1.0\ninfo:\n  title: A\npaths:\n  '/pets':\n    # post:\n    get:\n      put: no\ncomponents:\n  schemas:\n    Pet:\n",
    API_OUTLINE,
  ],
] as const)('the outline of %s, with either line end', (syntax, text, expected) => {
  for (const each of [text, text.replaceAll('\n', '\r\n')]) {
    expect(
      headingsOf(each, syntax)
        .map(({ level, title }) => `${level} ${title}`)
        .join('|'),
    ).toBe(expected);
  }
});

test('the headings of Markdown are those that the preview shows', () => {
  const blocks = [
    '# a',
    '### b ##',
    '#c',
    'd\n===',
    'e\nf\n---',
    '---',
    'g',
    '    # h',
    '> # i',
    '- j\n---',
    '```\n# k\n```',
    '~~~~\n~~~\n# l\n~~~~',
    '<!--\n\n# m\n-->',
    '| n |\n|---|',
  ];
  const parser = new MarkdownIt({ html: true });
  const agrees = (chosen: string[]) => {
    const text = `start\n\n${chosen.join('\n\n')}`;
    const shown = parser.parse(text, {}).filter(({ type, level }) => type === 'heading_open' && level === 0);
    const found = headingsOf(text, 'markdown').map(({ level, start }) => [
      `h${level}`,
      text.slice(0, start).split('\n').length - 1,
    ]);
    expect(found).toEqual(shown.map(({ tag, map }) => [tag, map[0]]));
  };
  fc.assert(fc.property(fc.array(fc.constantFrom(...blocks)), agrees), { seed: 37, numRuns: 300 });
});

test('the sections of any text are in order, and lie within it', () => {
  const part = fc.constantFrom(
    ...'\n|\r|\r\n|\ufeff|# a|== b|c|---|```|<h1>|</h2>|<!--|"paths":|{|}|paths:| '.split('|'),
  );
  const syntax = fc.constantFrom('markdown', 'asciidoc', 'rst', 'html', 'openapi');
  const isSound = (parts: string[], chosen) => {
    const text = parts.join('');
    const sections = sectionsIn(text, chosen);
    expect(
      sections.every(
        ({ start, end }, at) => start > (sections[at - 1]?.start ?? -1) && end > start && end <= text.length,
      ),
    ).toBe(true);
  };
  fc.assert(fc.property(fc.array(part, { size: 'medium' }), syntax, isSound), { seed: 37, numRuns: 1000 });
});

test('a page reads as a browser shows it', () => {
  const page =
    '<style>p{}</style><svg/><p>One\n  <b>t</b>wo &lt;3<pre>a\n  b</pre><table><tr><th>x<th>y<tr><td>1<td>2</table>';
  expect(readHtml(page).text).toBe('One two <3\na\n  b\nx | y\n1 | 2\n');
});
