import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { outlineJson } from '../../src/preview/json';
import { carryFolds, formatted, unfoldedBlocks, type Outline } from '../../src/preview/outline';
import { outlineXml } from '../../src/preview/xml';
import { SEEDED } from './samples';

const whole = (outline: Outline): string => formatted(outline, { start: 0, end: outline.text.length });

/** Formatting either says why it cannot, or keeps every character but white space. */
function keepsEverything(parse: (text: string) => Outline, units: string[]): void {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...units), maxLength: 8 }), (text) => {
      let outline: Outline;
      try {
        outline = parse(text);
      } catch (error) {
        expect(String(error)).toMatch(/^Error: Line \d+ /);
        return;
      }
      expect(whole(outline).replace(/\s/g, '')).toBe(text.replace(/\s/g, ''));
    }),
    { ...SEEDED, numRuns: 5000 },
  );
}

describe('JSON', () => {
  test('is laid out as JSON.stringify does, whatever its spacing', () =>
    fc.assert(
      fc.property(fc.jsonValue({ stringUnit: 'binary' }), fc.constantFrom('', '\t', ' \r\n'), (value, space) => {
        expect(whole(outlineJson(JSON.stringify(value, null, space)))).toBe(JSON.stringify(value, null, 2));
      }),
      SEEDED,
    ));

  test('keeps numbers, escapes and repeated keys as they were written', () => {
    expect(whole(outlineJson('{"a":12345678901234567890,"a":1.10E+400,"b":"\\u0041"}'))).toBe(
      '{\n  "a": 12345678901234567890,\n  "a": 1.10E+400,\n  "b": "\\u0041"\n}',
    );
  });

  test('takes comments and JSON Lines', () => {
    expect(whole(outlineJson('[1, // one\n]\n{}\n2'))).toBe('[\n  1,\n  // one\n]\n{}\n2');
  });

  test.each([
    ['{"a":\nyes}', 'Line 2 is not valid JSON.'],
    ['[1}', 'Line 1 closes something that is not open.'],
    ['\n\n[1', 'Line 3 opens something that is never closed.'],
    ['['.repeat(100_000), 'Line 1 is nested too deeply to format.'],
    [`["${'x'.repeat(300_000)}"]`, 'Line 1 has a value too long to format.'],
  ])('says why it cannot be formatted (%#)', (text, reason) => expect(() => outlineJson(text)).toThrow(reason));

  test('hides nothing', () =>
    keepsEverything(outlineJson, ['{', '}', '[', ']', '"a"', ':', ',', '1', ' ', '\n', '/*c*/', '//c', '"']));

  test('a fold hides its lines and its closing line', () => {
    expect(unfoldedBlocks(outlineJson('[[1,2],3]'), new Set([1]))).toEqual([[0, 1, 5, 6]]);
  });

  test('a long value ends its block', () => {
    const long = 'x'.repeat(100_000);
    expect(unfoldedBlocks(outlineJson(JSON.stringify([long, long])), new Set())).toEqual([[0, 1], [2], [3]]);
  });
});

describe('XML', () => {
  test('has a tag a line, and short elements on one', () => {
    expect(whole(outlineXml('<?xml version="1.0"?><a x="1>2"> <b>one</b><c/>two<![CDATA[<d>]]><e></e></a>'))).toBe(
      '<?xml version="1.0"?>\n<a x="1>2">\n  <b>one</b>\n  <c/>\n  two\n  <![CDATA[<d>]]>\n  <e></e>\n</a>',
    );
  });

  test('never expands an entity', () => {
    const doctype = '<!DOCTYPE a [<!ENTITY x SYSTEM "file:///secret">]>';
    expect(whole(outlineXml(`${doctype}<a>&x;</a>`))).toBe(`${doctype}\n<a>&x;</a>`);
  });

  test('refuses tags that do not pair', () => expect(() => outlineXml('<a>\n<b></a>')).toThrow('Line 2 closes'));

  test('hides nothing', () =>
    keepsEverything(outlineXml, ['<a>', '</a>', '<b c="d"/>', 'text', ' ', '\n', '<!--', '-->', '>', '"']));
});

test.each([
  ['{"a":{"x":1},"b":{"x":1}}', '{"new":[1],"a":{"x":1,"y":2},"b":{"x":5}}', 4, [8]],
  ['[{"id":1},{"id":2}]', '[{"id":0},{"id":1},{"id":2}]', 1, [4]],
  ['{"a":{"x":1},"b":{"x":1}}', '{"b":{"x":1}}', 1, []],
])('a fold in %s stays with its value in %s', (older, newer, line, carried) => {
  expect([...carryFolds(outlineJson(older), new Set([line]), outlineJson(newer))]).toEqual(carried);
});
