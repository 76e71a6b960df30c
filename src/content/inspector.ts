import { unescape } from 'node:querystring';
import { LRUCache } from 'lru-cache';
import { getOrMake } from '../base/groups';
import { giveWay } from '../base/slices';
import { SharedAnswer } from '../base/shared-work';
import { isFailure } from '../base/failure';
import type { Finding } from '../base/finding';
import type { RunJob, ScannedFile, Secret } from '../base/jobs';
import { counted, someOf } from '../base/wording';
import { mergeSecrets } from '../secrets/detector';
import { LONGEST_ROW } from '../secrets/table-columns';
import { hashOf } from './digest';
import { codePointName, hiddenWithin } from '../base/hidden';
import type { ContentItem } from './item';
import { type LinedText, LineFinder, markLines } from './lines';

export interface SecretScan {
  /** In order, and not overlapping. */
  readonly secrets: readonly Secret[];
  /** False when the scan met its deadline, so that more may be there. */
  readonly isComplete: boolean;
}

export interface Inspection extends SecretScan {
  readonly sha256: string;
  readonly lineMarks: LinedText['lineMarks'];
  /** All of the item's findings, the quick ones too. */
  readonly findings: readonly Finding[];
}

/** What is known of a text, whichever read it came with. */
type TextInspection = Omit<Inspection, 'sha256'>;

const KEPT_BYTES = 8 << 20;
const WINDOW = 1 << 20;
/** Longer than any secret that the rules know, so that each lies whole in one window. */
const OVERLAP = 16_384;

async function hiddenFindings(lined: LinedText, signal: AbortSignal): Promise<Finding[]> {
  const { text } = lined;
  const names = new Set<string>();
  let count = 0;
  let first: number | undefined;
  for (let from = 0; from < text.length; from += WINDOW / 8) {
    for (const { start, end } of hiddenWithin(text, { start: from, end: from + WINDOW / 8 })) {
      first ??= start;
      const run = Array.from(text.slice(start, end));
      count += run.length;
      if (names.size < 100) for (const character of run) names.add(codePointName(character));
    }
    await giveWay(signal);
  }
  if (first === undefined) return [];
  const what = counted(count, 'invisible or direction-changing character');
  const message = `${what} (${someOf([...names])}), first on line ${new LineFinder(lined).lineAt(first)}.`;
  return [{ code: 'hidden-characters', message }];
}

function secretFindings(lined: LinedText, { secrets, isComplete }: SecretScan): Finding[] {
  const findings: Finding[] = [];
  if (secrets[0]) {
    const kinds = someOf([...new Set(secrets.map(({ kind }) => kind))]);
    const line = new LineFinder(lined).lineAt(secrets[0].start);
    const where = `${secrets.length > 1 ? 'first ' : ''}on line ${line}`;
    findings.push({ code: 'secret', message: `${counted(secrets.length, 'likely secret')} (${kinds}), ${where}.` });
  }
  if (!isComplete) findings.push({ code: 'scan-incomplete', message: 'The scan for secrets ran out of time.' });
  return findings;
}

export function scannedFileOf(item: ContentItem): ScannedFile {
  const path = unescape(item.uri.replace(/[?#][^]*/, ''))
    .replaceAll('\\', '/')
    .replace(/\.gz$/i, '');
  return { paths: [path, item.listedName ?? ''], language: item.kind === 'text' ? item.language : undefined };
}

/** The checks that must see every byte. They run once for a text, and only when something asks. */
export class Inspector {
  readonly #inspections = new WeakMap<ContentItem, SharedAnswer<Inspection>>();
  readonly #byText = new LRUCache<string, TextInspection>({
    maxSize: KEPT_BYTES,
    sizeCalculation: ({ secrets, lineMarks = [] }, key) =>
      300 + 2 * key.length + 64 * (secrets.length + lineMarks.length),
  });

  constructor(private readonly run: RunJob) {}

  /** The work stops when all who asked for it have cancelled. */
  inspect(item: ContentItem, signal?: AbortSignal): Promise<Inspection> {
    const make = (): SharedAnswer<Inspection> => new SharedAnswer((stop) => this.#inspect(item, stop), Infinity);
    return getOrMake(this.#inspections, item, make).get({ signal });
  }

  /** A text of more than one window cannot be parsed, so it is judged as plain text. */
  async scan(text: string, signal?: AbortSignal, scannedFile?: ScannedFile): Promise<SecretScan> {
    const file = text.length <= WINDOW ? scannedFile : undefined;
    const found: Secret[] = [];
    try {
      for (let from = 0; from < text.length; from += WINDOW) {
        // The first lines of a table name the columns of every window.
        const header = from === 0 ? '' : text.slice(0, text.lastIndexOf('\n', LONGEST_ROW) + 1);
        const offset = from - header.length;
        const window = header + text.slice(from, from + WINDOW + OVERLAP);
        for (const secret of await this.run('findSecrets', { text: window, file }, signal)) {
          const { start, end } = secret;
          if (start >= header.length) found.push({ ...secret, start: offset + start, end: offset + end });
        }
      }
      return { secrets: mergeSecrets(found), isComplete: true };
    } catch (error) {
      if (!isFailure(error, 'timeout')) throw error;
      return { secrets: mergeSecrets(found), isComplete: false };
    }
  }

  async #inspect(item: ContentItem, signal: AbortSignal): Promise<Inspection> {
    const text = item.kind === 'text' ? item.text : '';
    const file = scannedFileOf(item);
    const hash = await hashOf(item);
    // The same bytes are another text in another encoding.
    const key = JSON.stringify([hash, item.kind, item.kind === 'text' && item.decodedAs, file]);
    const known = this.#byText.get(key) ?? (await this.#inspectText(text, file, signal));
    if (known.isComplete) this.#byText.set(key, known);
    return { ...known, sha256: hash, findings: [...item.findings, ...known.findings] };
  }

  async #inspectText(text: string, file: ScannedFile, signal: AbortSignal): Promise<TextInspection> {
    const lined = await markLines(text);
    const [scan, hidden] = await Promise.all([this.scan(text, signal, file), hiddenFindings(lined, signal)]);
    return { ...scan, lineMarks: lined.lineMarks, findings: [...hidden, ...secretFindings(lined, scan)] };
  }
}
