import fc from 'fast-check';
import hljs from 'highlight.js/lib/common';
import { expect, test } from 'vitest';
import { coloursOf, toRuns } from '../../src/preview/runs';
import { SEEDED } from './samples';

const spans = fc
  .uniqueArray(fc.nat(60))
  .map((cuts) =>
    cuts
      .sort((a, b) => a - b)
      .flatMap((end, index) => (index % 2 ? { start: cuts[index - 1] ?? 0, end, scope: `s${index}` } : [])),
  );

test('runs cover a span once, and a hidden character is never coloured away', () =>
  fc.assert(
    fc.property(spans, spans, (colours, hidden) => {
      const drawn = toRuns({ start: 10, end: 50 }, colours, hidden).flatMap(({ start, end, hidden, scope }) =>
        Array.from({ length: end - start }, (_, index) => ({ at: start + index, hidden, scope })),
      );
      const expected = Array.from({ length: 40 }, (_, index) => {
        const at = 10 + index;
        const holds = ({ start, end }: { start: number; end: number }): boolean => start <= at && at < end;
        return { at, hidden: hidden.some(holds), scope: hidden.some(holds) ? undefined : colours.find(holds)?.scope };
      });
      expect(drawn).toEqual(expected);
    }),
    SEEDED,
  ));

test('colours stay in place after any text that the highlighter escapes', () =>
  fc.assert(
    fc.property(
      fc.string({ unit: fc.constantFrom('<', '>', '&', '&amp;', '"', "'", '</span>', '\r\n', '😀') }),
      (comment) => {
        const text = `/*${comment}*/ return`;
        expect(coloursOf(hljs.highlight(text, { language: 'javascript' }).value).at(-1)).toEqual({
          start: text.length - 'return'.length,
          end: text.length,
          scope: 'hljs-keyword',
        });
      },
    ),
    SEEDED,
  ));
