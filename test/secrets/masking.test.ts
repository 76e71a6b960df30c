import fc from 'fast-check';
import { expect, test } from 'vitest';
import { maskedStart, maskText, maskUri } from '../../src/secrets/mask';
import { findValues } from '../../src/secrets/known-values';
import { SEED, TOKEN } from '../support/contents';

test.each([
  ['pg://shop:Sl4sh/Pw@db/a', 'pg://shop:***@db/a'],
  ['pg://shop:#a?b@db/a', 'pg://shop:***@db/a'],
  ['pg://me@corp.test:pw@db/users/a@b.test', 'pg://me@corp.test:***@db/users/a@b.test'],
  ['d://h/b?url=https://shop:pw@h/x', 'd://h/b?url=https://shop:***@h/x'],
  [
    'd://h?url=https%3A%2F%2Fshop%3Apw%40h%2F%3Ftoken%3Dab&n=1',
    'd://h?url=https%3A%2F%2Fshop%3A***%40h%2F%3Ftoken%3D***&n=1',
  ],
  ['d://h?u=x%253Fsig%253Dab', 'd://h?u=x%253Fsig%253D***'],
  ['d://h?api_key[]=ab&api_key%5B%5D=cd&user[password]=e', 'd://h?api_key[]=***&api_key%5B%5D=***&user[password]=***'],
  ['d://h?password=Tr0ub4dor&3horse&n=1', 'd://h?password=***&n=1'],
  ['jdbc:sqlserver://h;user=a;password=b;ssl=1', 'jdbc:sqlserver://h;user=a;password=***;ssl=1'],
  ['report.csv?token=ab', 'report.csv?token=***'],
])('%s is shown as %s', (uri, shown) => {
  expect([maskUri(uri), maskUri(shown), maskText(`No ${uri} here`)]).toEqual([shown, shown, `No ${shown} here`]);
});

test.each([
  'https://h:8443/users/a@b.test',
  'file://C:/Users/a@b/x',
  'npm://registry/@scope/name@1.2',
  'd://h?token={token}&page_token=3&key=user_profile_settings_2024',
])('%s is shown as it is', (uri) => {
  expect([maskUri(uri), maskText(uri)]).toEqual([uri, uri]);
});

test('no password of an address is shown, whatever it holds', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme-ascii', maxLength: 12 }), (middle) => {
      // With `@host/` in it, nothing tells a password from an address whose path holds an `@`.
      fc.pre(!/@[\w.,:-]+[/?;]/.test(middle));
      expect(maskUri(`pg://shop:Xk${middle}Q7@db:5432/a`)).toBe('pg://shop:***@db:5432/a');
    }),
    SEED,
  );
});

const SPELLINGS: ((value: string) => string)[] = [
  (value) => value,
  (value) => JSON.stringify(value).slice(1, -1),
  (value) => JSON.stringify(JSON.stringify(value).slice(1, -1)).slice(1, -1),
  (value) => value.replace(/[^\w]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  encodeURIComponent,
  (value) => new URLSearchParams({ v: value }).toString().slice(2),
  (value) => value.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll("'", '&#39;'),
  (value) => Buffer.from(value).toString('base64'),
];

test('a known value goes whole in each of its spellings', () => {
  const values = fc.oneof(fc.string(), fc.string({ unit: 'grapheme' })).map((middle) => `Xk29${middle}q7`);
  fc.assert(
    fc.property(values, fc.constantFrom(...SPELLINGS), (value, spell) => {
      expect(maskText(`got ${spell(value)} today`, [value])).toBe('got *** today');
    }),
    SEED,
  );
});

test('a known value is found line by line, cut short, and inside a longer base64', () => {
  const known = ['first line\r\nPm4sKq81vvZt\r\n}', 'Ev7Tk2mQ9xLw4Rb8'];
  expect(maskText('[stderr] Pm4sKq81vvZt }', known)).toBe('[stderr] *** }');
  expect(maskText('refused Ev7Tk2mQ9x…', known)).toBe('refused ***…');
  for (const user of ['a', 'ab', 'abc']) {
    expect(maskText(Buffer.from(`${user}:${known[1]}`).toString('base64'), known)).toMatch(/^.{2,6}\*{3}.{0,3}$/);
  }
});

test('short values, defaults and parts of longer words shred nothing', () => {
  const text = 'postgres://db has 1 swordfishes';
  expect(maskText(text, ['1', 'postgres', 'swordfish'])).toBe(text);
});

test('thousands of values are found across the windows of a long text', async () => {
  const values = Array.from({ length: 3000 }, (_, n) => `live-key-${n * 7919}-Q`);
  const long = Array.from({ length: 20_000 }, (_, n) => n.toString(36)).join('');
  const text = [...values, long].join(' filler'.repeat(50) + ' ');
  const found = await findValues(text, [...values, long]);
  expect(found.map(({ start, end }) => text.slice(start, end))).toEqual([...values, long]);
});

test('a text is masked before it is cut, wherever the cut falls', () => {
  const text = `see ${TOKEN} and pg://a:Zq81mKx0@h or Zq81-known, then more`;
  for (let length = 1; length < text.length; length++) {
    expect(maskedStart(text, length, ['Zq81-known'])).toMatch(/^[^Z]*…$/);
  }
  expect(maskedStart(text, 500, ['Zq81-known'])).toBe('see *** and pg://a:***@h or ***, then more');
});
