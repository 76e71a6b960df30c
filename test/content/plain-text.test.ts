import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sectionsIn } from '../../src/content/outline/outline';
import { plainHeading, plainText } from '../../src/content/plain-text';

test.each([
  ['Press **Attach** or `Ctrl+Enter`.', 'Press Attach or Ctrl+Enter.'],
  ['See [the `deploy` runbook](runbooks/deploy.md) and ![a chart](c.png).', 'See the deploy runbook and a chart.'],
  ['**[Rollback](#rollback)**', 'Rollback'],
  [
    'See `Disk\nSync` and `Votes`.\n\nA ` stray\n\nand ` another',
    'See Disk\nSync and Votes.\n\nA ` stray\n\nand ` another',
  ],
  ['`a **b** [c](d)`', 'a **b** [c](d)'],
  ['Run: ```sh tide rollback ``` It takes a minute.', 'Run: tide rollback  It takes a minute.'],
  ['Encrypting *old* _volumes_<a name="Overview.Encryption"></a>', 'Encrypting old volumes'],
  ['Use it \\(TDE\\) on d2\\.xlarge\\.', 'Use it (TDE) on d2.xlarge.'],
  ['Tides [![Build](https://ci.test/a.svg)](https://ci.test)[![Docs][badge]][docs]', 'Tides '],
  ['See [the guide][guide] and [Tide](https://wiki.test/Tide_(sea)).\n[guide]: guide.md', 'See the guide and Tide.\n'],
  ['a&nbsp;&lt;b&gt;<br>c <!-- omit in toc -->{#own-id}', 'a <b> c '],
  ['```html\n<a href="x">\\.\n```', '<a href="x">\\.\n'],
  ['snake_case_name, rows[i][j], List<U> and ssh <host>', 'snake_case_name, rows[i][j], List<U> and ssh <host>'],
  ['token=*** and key=***', 'token=*** and key=***'],
  ['2 ** 8 or 2**8 or x**2', '2 ** 8 or 2**8 or x**2'],
  ['Cut in the [middle](of-a-li…', 'Cut in the [middle](of-a-li…'],
])('%j reads as %j', (markdown, text) => {
  expect(plainText(markdown)).toBe(text);
});

test('any text is left as it is once its marks are escaped', () => {
  const escaped = (text: string) => text.replace(/[!-/:-@[-`{-~]/g, '\\$&');
  const texts = fc.string({ unit: fc.constantFrom(...'ab1 *_`[]()<>!\\&;#{}~-'), maxLength: 30 });
  fc.assert(
    fc.property(texts, (text) => plainText(escaped(text)) === text),
    { seed: 17, numRuns: 500 },
  );
});

test('a heading is one short line, and names its section so', () => {
  expect(plainHeading(`A\tb <a name="${'x'.repeat(300)}"></a>${'c'.repeat(300)}`)).toBe(`A b ${'c'.repeat(196)}`);
  expect(sectionsIn('# Old \\(v1\\)<a name="old"></a>\n', 'markdown')).toMatchObject([
    { title: 'Old (v1)', name: 'Old (v1)' },
  ]);
});
