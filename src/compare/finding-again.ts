import { giveWay } from '../base/slices';
import type { Span } from '../base/span';
import { countLines, type LinedText, LineFinder } from '../content/lines';
import { type LineRange, spanOfLines } from '../content/selection';
import { lineCount } from '../delivery/envelope';

/** Of the lines at each end of an edited run, this many are looked for. */
const PROBED_LINES = 30;
const SHORTEST_PROBE = 6;

/** Where the runs of an attached part stand in a later text. */
export interface Whereabouts {
  readonly spans: readonly Span[];
  /** Nothing of some run is left, so its span is only where it used to be. */
  readonly isGuessed: boolean;
}

/** A piece of a run that stands once in the text. */
interface Anchor {
  readonly inRun: number;
  readonly inText: number;
}

function nearest(text: string, wanted: string, expected: number): number | undefined {
  const found = [text.lastIndexOf(wanted, expected), text.indexOf(wanted, expected)].filter((at) => at >= 0);
  return found.toSorted((a, b) => Math.abs(a - expected) - Math.abs(b - expected))[0];
}

/** Each line, and each half of it, since an edit tends to leave one end of a line alone. */
function probesOf(run: string): Span[] {
  return [...run.matchAll(/\S.*/g)]
    .flatMap(({ index: start, 0: line }) => {
      const end = start + line.length;
      const half = Math.min(line.length, Math.max(SHORTEST_PROBE, line.length >> 1));
      return [
        { start, end },
        { start, end: start + half },
        { start: end - half, end },
      ];
    })
    .filter(({ start, end }) => end - start >= SHORTEST_PROBE);
}

async function firstAnchor(
  text: string,
  run: string,
  probes: readonly Span[],
  signal: AbortSignal,
): Promise<Anchor | undefined> {
  for (const { start, end } of probes.slice(0, 3 * PROBED_LINES)) {
    const probe = run.slice(start, end);
    const inText = text.indexOf(probe);
    if (inText >= 0 && !text.includes(probe, inText + 1)) return { inRun: start, inText };
    await giveWay(signal);
  }
  return undefined;
}

/** The first and the last piece that an edit has left of a run. */
async function anchorsOf(text: string, run: string, signal: AbortSignal): Promise<[Anchor, Anchor] | undefined> {
  const probes = probesOf(run);
  const first = await firstAnchor(text, run, probes, signal);
  const last = await firstAnchor(text, run, probes.toReversed(), signal);
  const one = first ?? last;
  return one && [one, last && last.inText >= one.inText ? last : one];
}

export async function findLinesAgain(
  lined: LinedText,
  runs: readonly string[],
  ranges: readonly LineRange[],
  signal: AbortSignal,
): Promise<Whereabouts> {
  const lineAt = (text: LinedText, offset: number): number => new LineFinder(text).lineAt(offset);
  const padded = `\n${lined.text}\n`;
  const total = countLines(lined);
  const spans: Span[] = [];
  let isGuessed = false;
  // A run has most likely moved as far as the one before it.
  let shift = 0;
  for (const [index, run] of runs.entries()) {
    const was = ranges[index]?.first ?? 1;
    const length = lineCount(run);
    const expected = new LineFinder(lined).spanOf(was + shift).start;
    const at = nearest(padded, `\n${run.replace(/\n$/, '')}\n`, expected);
    const anchors = at === undefined ? await anchorsOf(lined.text, run, signal) : undefined;
    const shifts = anchors?.map(({ inRun, inText }) => lineAt(lined, inText) - lineAt({ text: run }, inRun) + 1 - was);
    shift = at === undefined ? (shifts?.[0] ?? shift) : lineAt(lined, at) - was;
    isGuessed ||= at === undefined && !anchors;
    const range = { first: was + shift, last: was + (shifts?.[1] ?? shift) + length - 1 };
    if (range.first <= total) spans.push(spanOfLines(lined, range));
    await giveWay(signal);
  }
  return { spans, isGuessed };
}

export async function findCharactersAgain(
  text: string,
  runs: readonly string[],
  earlier: readonly Span[],
  signal: AbortSignal,
): Promise<Whereabouts> {
  const spans: Span[] = [];
  let isGuessed = false;
  for (const [index, ended] of runs.entries()) {
    // Between its labels, a run has a line end that its source may lack.
    const run = ended.replace(/\n$/, '');
    const was = earlier[index]?.start ?? 0;
    const at = nearest(text, run, was);
    const anchors = at === undefined ? await anchorsOf(text, run, signal) : undefined;
    const [start = at ?? was, lastStart = start] = anchors?.map(({ inRun, inText }) => inText - inRun) ?? [];
    isGuessed ||= at === undefined && !anchors;
    spans.push({ start: Math.max(0, start), end: lastStart + run.length });
    await giveWay(signal);
  }
  return { spans, isGuessed };
}
