import fc from 'fast-check';
import type { TextItem } from '../../src/content/item';

export const SEEDED = { seed: 20_260_728, numRuns: 150 };

/** Several blocks long, with the characters that make cutting hard, alone and in long runs. */
export const awkwardText = fc
  .array(
    fc.tuple(
      fc.constantFrom('a', 'aA', 'word ', '\n', '\r\n', '😀', 'x,y\n', '"', ',', '"a\nb",', '\u200b', '.*'),
      fc.oneof({ arbitrary: fc.nat(3), weight: 3 }, { arbitrary: fc.nat(9000), weight: 1 }),
    ),
    { maxLength: 14, size: 'max' },
  )
  .map((runs) => runs.map(([unit, count]) => unit.repeat(count)).join(''));

export function textItem(text: string): TextItem {
  return { kind: 'text', format: 'code', uri: 'a://b', mimeType: 'text/plain', size: text.length, findings: [], text };
}
