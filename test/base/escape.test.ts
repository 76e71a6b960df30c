import fc from 'fast-check';
import { expect, test } from 'vitest';
import { plainLabel, plainMessage, safeFileName } from '../../src/base/escape';
import { maskText, maskUri } from '../../src/secrets/mask';
import { shortName } from '../../src/secrets/uri-text';
import { SEED, TOKEN } from '../support/contents';

const pieces = fc.constantFrom(
  '$(bug)',
  '\\',
  '[a]',
  '(command:x)',
  '\n',
  '../',
  '\u202e',
  'CON',
  '.',
  ' ',
  '😀',
  '\0',
  ':',
);
const hostile = fc
  .array(fc.oneof(pieces, fc.string({ unit: 'binary' })), { maxLength: 40 })
  .map((parts) => parts.join(''));

test('no text becomes an icon, a link or a second line', () => {
  fc.assert(
    fc.property(hostile, (text) => {
      expect(plainLabel(text)).not.toMatch(/(?<!\\)\$\([a-z]+\)|[\n\r\u202e]/);
      expect(plainMessage(text)).not.toMatch(/\]\(|[\n\r]/);
    }),
    SEED,
  );
});

test('any name becomes one file name that every platform takes', () => {
  fc.assert(
    fc.property(hostile, (text) => {
      const name = safeFileName(text);
      expect(name).not.toMatch(/[<>:"/\\|?*\p{Cc}]|^\.|[. ]$|^$|^con(?:\.|$)/iu);
      expect(Buffer.byteLength(name)).toBeLessThanOrEqual(161);
    }),
    SEED,
  );
});

test.each([
  ['postgres://app:p@ss@db:5432/x', 'postgres://app:***@db:5432/x'],
  ['postgres://app@db:5432/x', 'postgres://app@db:5432/x'],
  ['https://h/x?page=2&apiKey=abc#access_token=d', 'https://h/x?page=2&apiKey=***#access_token=***'],
  ['kv://store?key=greeting&max_tokens=5', 'kv://store?key=greeting&max_tokens=5'],
  [`repo://${TOKEN}/file`, 'repo://***/file'],
])('%s is shown as %s', (uri, shown) => {
  expect(maskUri(uri)).toBe(shown);
  expect(maskText(`No "${uri}" for hunter22`, ['hunter22'])).toBe(`No "${shown}" for ***`);
});

test.each([
  ['docs://runbooks/on%20call.md?v=2', 'on call.md'],
  ['users://42/profile', '42/profile'],
  ['postgres://app:hunter2@db/orders', 'db/orders'],
  ['postgres://app:hunter2@db/orders/schema/', 'orders/schema'],
  ['lookup://tides', 'tides'],
  ['urn:isbn:0451450523', 'urn:isbn:0451450523'],
])('%s, which has no name, is called %s', (uri, name) => {
  expect(shortName(uri)).toBe(name);
});
