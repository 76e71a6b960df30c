import { giveWay } from '../base/slices';
import type { Span } from '../base/span';
import { countLines, type LinedText, LineFinder } from '../content/lines';
import { type LineRange, spanOfLines } from '../content/selection';
import { markBeside, MARKED_LENGTHS, type Side, type Surroundings } from '../delivery/surroundings';

/** Of the lines at each end of an edited run, this many are looked for. */
const PROBED_LINES = 30;
const SHORTEST_PROBE = 6;
/** How far from where it is expected an end of a run is looked for. */
const REACH = 4096;

/** Where a run of an attached part stands in a later text. */
interface Found extends Span {
  /** An end of it is gone and so is what stood beside that, so this is only where it used to be. */
  readonly isGuessed?: boolean;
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

/** The one offset in `among` beside which stands what stood beside a run. */
function edgeAmong(
  text: string,
  among: readonly number[],
  side: Side,
  marks: readonly string[] = [],
): number | undefined {
  let fitting = marks.length > 0 ? among : [];
  for (const [level, length] of MARKED_LENGTHS.entries()) {
    fitting = fitting.filter((offset) => markBeside(text, offset, side, length) === marks[level]);
    if (fitting.length <= 1) break;
  }
  return fitting.length === 1 ? fitting[0] : undefined;
}

interface EditedRun {
  readonly run: string;
  readonly anchors: readonly [Anchor, Anchor] | undefined;
  /** Where it would be if it had kept its length. */
  readonly estimate: Span;
  readonly around: Surroundings | undefined;
  readonly isOfLines: boolean;
}

/** Text that is missing at an end of a run was deleted or rewritten. Only what stood beside the run tells which. */
function boundsOf(text: string, { run, anchors, estimate, around, isOfLines }: EditedRun): Found {
  const mayBeEdge = (at: number): boolean =>
    at === 0 || at === text.length || (isOfLines ? text[at - 1] === '\n' : at > 0 && at < text.length);
  const near = (...centres: number[]): number[] =>
    [...new Set(centres.flatMap((centre) => Array.from({ length: 2 * REACH }, (_, at) => centre - REACH + at)))].filter(
      mayBeEdge,
    );
  const [first, last] = anchors ?? [];
  const keepsStart = first && (isOfLines ? !run.slice(0, first.inRun).includes('\n') : first.inRun === 0);
  const keepsEnd =
    last &&
    (isOfLines ? !run.slice(last.inRun, -1).includes('\n') : text.startsWith(run.slice(last.inRun), last.inText));
  const starts = near(estimate.start, first?.inText ?? estimate.start).filter(
    (at) => at <= (first?.inText ?? Infinity),
  );
  const start = keepsStart ? estimate.start : edgeAmong(text, starts, 'before', around?.before);
  const earliestEnd = last?.inText ?? start ?? 0;
  const ends = near(estimate.end, earliestEnd).filter((at) => at >= earliestEnd);
  const end = keepsEnd ? estimate.end : edgeAmong(text, ends, 'after', around?.after);
  const span = { start: start ?? estimate.start, end: end ?? estimate.end };
  return { start: Math.min(span.start, span.end), end: span.end, isGuessed: start === undefined || end === undefined };
}

export async function findLinesAgain(
  lined: LinedText,
  runs: readonly string[],
  { ranges, around }: { readonly ranges: readonly LineRange[]; readonly around?: readonly Surroundings[] | undefined },
  signal: AbortSignal,
): Promise<Found[]> {
  const { text } = lined;
  const lineAt = (within: LinedText, offset: number): number => new LineFinder(within).lineAt(offset);
  const padded = `\n${text}\n`;
  const total = countLines(lined);
  const spanOf = (first: number, last: number): Span =>
    first <= total ? spanOfLines(lined, { first: Math.max(1, first), last }) : { start: text.length, end: text.length };
  const spans: Found[] = [];
  // A run has most likely moved as far as the one before it.
  let shift = 0;
  for (const [index, run] of runs.entries()) {
    const was = (ranges[index]?.first ?? 1) + shift;
    const length = countLines({ text: run });
    const at = nearest(padded, `\n${run.replace(/\n$/, '')}\n`, new LineFinder(lined).spanOf(was).start);
    if (at !== undefined) {
      const first = lineAt(lined, at);
      shift += first - was;
      spans.push(spanOf(first, first + length - 1));
    } else {
      const anchors = await anchorsOf(text, run, signal);
      const [first = was, lastFirst = first] =
        anchors?.map(({ inRun, inText }) => lineAt(lined, inText) - lineAt({ text: run }, inRun) + 1) ?? [];
      // Where what is left has moved up by no more than is missing, the run itself has most likely stayed.
      const hasStayed = anchors && first < was && lineAt(lined, anchors[0].inText) >= was;
      const estimate = spanOf(hasStayed ? was : first, lastFirst + length - 1);
      spans.push(boundsOf(text, { run, anchors, estimate, around: around?.[index], isOfLines: true }));
      shift += lastFirst - was;
    }
    await giveWay(signal);
  }
  return spans;
}

export async function findCharactersAgain(
  text: string,
  runs: readonly string[],
  earlier: { readonly spans: readonly Span[]; readonly around?: readonly Surroundings[] | undefined },
  signal: AbortSignal,
): Promise<Found[]> {
  const spans: Found[] = [];
  for (const [index, ended] of runs.entries()) {
    const { start: was = 0, end: wasEnd = 0 } = earlier.spans[index] ?? {};
    // Between its labels, a run has a line end that its source may lack.
    const run = ended.length === wasEnd - was ? ended : ended.replace(/\n$/, '');
    const at = nearest(text, run, was);
    if (at !== undefined) spans.push({ start: at, end: at + run.length });
    else {
      const anchors = await anchorsOf(text, run, signal);
      const [start = was, lastStart = start] = anchors?.map(({ inRun, inText }) => inText - inRun) ?? [];
      const estimate = { start: Math.max(0, start), end: lastStart + run.length };
      spans.push(boundsOf(text, { run, anchors, estimate, around: earlier.around?.[index], isOfLines: false }));
    }
    await giveWay(signal);
  }
  return spans;
}
