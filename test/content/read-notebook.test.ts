import { expect, test } from 'vitest';
import { read as readNotebook } from '../../src/content/readers/read-notebook';

const read = (...outputs: object[]) =>
  readNotebook(Buffer.from(JSON.stringify({ cells: [{ cell_type: 'code', source: 'x', outputs }] })));
const shown = (output: object) => read(output).text.split('Out:\n\n')[1].trimEnd();
const rich = (type: string, value: unknown) => ({ data: { [type]: value, 'text/plain': '<Thing object>' } });

test.each([
  [
    rich(
      'text/html',
      '<style>td{}</style><table><tr><th><th>n<tr><th rowspan=2>Oslo<td>1<tr><td>2 &lt;b&gt;</table><p>2 rows</p>',
    ),
    '|  | n |\n| --- | --- |\n| Oslo | 1 |\n| ↑ | 2 \\<b> |\n\n2 rows',
  ],
  [rich('text/html', ['10<sup>3</sup>', '<pre>  a\n b</pre>']), '10<sup>3</sup>\n\n```\n  a\n b\n```'],
  [rich('text/latex', '$e^x$'), '$e^x$'],
  [rich('application/json', { a: 1 }), '```json\n{\n  "a": 1\n}\n```'],
  [rich('text/html', '<div id="plot"></div><script>draw()</script>'), '[output left out: text/html]'],
  [{ data: { 'text/plain': '<Thing object>' } }, '```\n<Thing object>\n```'],
  [{ text: '10%\r90%\r100%\r\ndone\n' }, '```\n100%\ndone\n```'],
])('the output %j reads %j', (output, text) => expect(shown(output)).toBe(text));

test('a plot that is shown twice is held once', () => {
  const plots = ['AAAA', 'BBBB', 'AAAA'].map((data) => rich('image/png', data));
  const { text, images } = read(...plots);
  expect([text.match(/embedded:\d/g), images.length]).toEqual([['embedded:1', 'embedded:2', 'embedded:1'], 2]);
});
