import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withMembers, withoutItems, withoutSet, withSetRenamed } from '../../src/sets/set-edits';
import { parseSetFile } from '../../src/sets/set-file';
import { SEED } from '../support/contents';

const A = { server: 'wiki', uri: 'd://a' };
const B = { server: 'db', prefix: 'db://t/' };
const membersIn = (text: string) =>
  Object.fromEntries(parseSetFile(text).sets.map(({ name, items }) => [name, items.map(({ member }) => member)]));

test('comments, CRLF, trailing commas and letter case make no difference', () => {
  const text =
    '// Ours\r\n{ "Version": 1, "Sets": { "one": { "Items": [\r\n{ "Server": "wiki", "URI": "d://a", },\r\n] } } }';
  expect(parseSetFile(text).sets).toMatchObject([{ name: 'one', line: 1, items: [{ line: 2, member: A }] }]);
});

test.each([
  [{ server: 'wiki' }, /either a "uri"/],
  [{ ...A, prefix: 'd://' }, /either a "uri"/],
  [{ ...B, section: 'Steps' }, /either a "uri"/],
  [{ ...A, sectoin: 'Steps' }, /no field "sectoin"/],
  [{ uri: 'd://a' }, /needs a "server"/],
  [{ ...B, prefix: '' }, /"prefix" must not be empty/],
  [{ ...A, uri: 'pg://app:Xk29vLq0zt@db/t' }, /^pg:\/\/app:\*\*\*@db\/t holds credentials/],
  ['d://a', /must be an object/],
])('the item %j fails alone, on its line', (item, problem) => {
  const text = `{ "sets": { "bad": 7, "one": { "items": [\n${JSON.stringify(item)},\n${JSON.stringify(A)} ] } } }`;
  expect(parseSetFile(text).sets).toMatchObject([
    { name: 'bad', problem: expect.stringContaining('"items"') },
    { items: [{ line: 1, problem: expect.stringMatching(problem) }, { member: A }] },
  ]);
});

test.each([
  ['{\n"sets": {\n"a": {} "b": {} } }', 'Line 3: a comma is missing before this.'],
  ['{\n"version": 2 }', 'Line 2: a later release wrote this file, so update the extension.'],
  ['{\n"set": {} }', 'Line 2: "sets" must be an object in { }, with the name of each set as a key.'],
])('%j has no sets, and says why', (text, message) => {
  expect(parseSetFile(text)).toMatchObject({ sets: [], problem: { message } });
});

test('a new file reads as if it had been written by hand', () => {
  expect(withMembers('', 'one', [A, B])).toBe(`{
  "version": 1,
  "sets": {
    "one": {
      "items": [
        { "server": "wiki", "uri": "d://a" },
        { "server": "db", "prefix": "db://t/" }
      ]
    }
  }
}
`);
});

test('a comment stays beside its item', () => {
  const file = (items: string) => `{\r\n\t"version": 1,\r\n\t"sets": { "one": { "items": [\r\n${items}\t] } }\r\n}`;
  const before = file('\t\t{ "server": "wiki", "uri": "d://a" } // The overview\r\n');
  const after = withMembers(before, 'one', [B]);
  expect(after).toBe(
    file(
      '\t\t{ "server": "wiki", "uri": "d://a" }, // The overview\r\n\t\t{ "server": "db", "prefix": "db://t/" }\r\n',
    ),
  );
  expect(withoutItems(after, 'one', [1])).toBe(before);
});

test('no edit loses a comment, changes the order or breaks the file, wherever the comments are', () => {
  const tokens = '{ "sets" : { "one" : { "items" : [ A , B ] } , "two" : { "items" : [ A , ] } } }'.split(' ');
  const gaps = fc.array(fc.constantFrom('', ' ', '\n', '\r\n  ', '/*c*/', '//c\n'), {
    minLength: tokens.length,
    maxLength: tokens.length,
  });
  const name = fc.string({ minLength: 1, unit: 'grapheme' }).map((text) => `set ${text}`);
  const comments = (text: string) => text.match(/\/\*c\*\/|\/\/c\r?\n/g)?.length ?? 0;
  fc.assert(
    fc.property(gaps, name, (between, fresh) => {
      const text = tokens
        .map((token, at) => between[at] + (token in { A, B } ? JSON.stringify({ A, B }[token]) : token))
        .join('');
      const edits = [
        [withMembers(text, 'one', [A]), { one: [A, B, A], two: [A] }],
        [withMembers(text, 'two', [B]), { one: [A, B], two: [A, B] }],
        [withMembers(text, fresh, [B]), { one: [A, B], two: [A], [fresh]: [B] }],
        [withoutItems(text, 'one', [1]), { one: [A], two: [A] }],
        [withoutItems(text, 'one', [0, 1]), { one: [], two: [A] }],
        [withSetRenamed(text, 'one', fresh), { [fresh]: [A, B], two: [A] }],
      ] as const;
      for (const [edited, expected] of edits) {
        expect(Object.entries(membersIn(edited))).toEqual(Object.entries(expected));
        expect(comments(edited)).toBe(comments(text));
      }
      expect(membersIn(withoutSet(text, 'two'))).toEqual({ one: [A, B] });
    }),
    SEED,
  );
});
