import { giveWay } from '../base/slices';
import { firstIndexWhere } from '../base/span';
import type { Secret } from '../base/jobs';
import { mergeSecrets } from './detector';
import { isCommonplace, isDistinctive } from './secret-values';
import { findThroughEscapes, unescaped } from './unescaping';

/** Replacing a shorter value would shred the text, and show where the value occurs. */
const MIN_LENGTH = 6;
const MIN_PART_LENGTH = 8;
/** A longer value is searched for in pieces, so that each lies whole in one window, however it is escaped. */
const PIECE_LENGTH = 256;
const WINDOW = 65_536;
const OVERLAP = 8192;
const KIND = 'known secret';

/** The spellings that start alike. */
interface Bucket {
  readonly spellings: Set<string>;
  readonly lengths: Set<number>;
  sorted?: readonly string[];
}

/** By the hash of their first `MIN_LENGTH` characters. */
type Index = Map<number, Bucket>;

const indexes = new WeakMap<readonly string[], Index>();

/** Each character is shifted out again after `MIN_LENGTH` steps. */
function roll(hash: number, code: number): number {
  return ((hash << 5) ^ code) & 0x3fff_ffff;
}

/** The characters that the value alone decides, at each of the three places where it can start in a longer base64. */
function base64Spellings(value: string): string[] {
  const bytes = Buffer.from(value);
  const inner = [0, 1, 2].map((lead) =>
    Buffer.concat([Buffer.alloc(lead), bytes])
      .toString('base64')
      .slice(Math.ceil((lead * 4) / 3), Math.floor(((lead + bytes.length) * 4) / 3)),
  );
  return [bytes.toString('base64'), ...inner];
}

function piecesOf(spelling: string): string[] {
  const pieces = [spelling.slice(-PIECE_LENGTH)];
  for (let at = 0; at + PIECE_LENGTH < spelling.length; at += PIECE_LENGTH - 1) {
    pieces.push(spelling.slice(at, at + PIECE_LENGTH));
  }
  return pieces;
}

function spellingsOf(value: string): string[] {
  if (value.length < MIN_LENGTH || isCommonplace(value)) return [];
  const lines = value
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter((line) => line.length >= MIN_PART_LENGTH && !line.startsWith('-----'));
  // The text is unescaped as a whole, and with it whatever looks like an escape in the value.
  const once = unescaped(value);
  return [value, value.trim(), once, unescaped(once), value.replaceAll(' ', '+'), ...lines, ...base64Spellings(value)]
    .filter((spelling) => spelling.length >= MIN_LENGTH)
    .flatMap(piecesOf);
}

function add(index: Index, value: string): void {
  for (const spelling of spellingsOf(value)) {
    let hash = 0;
    for (let at = 0; at < MIN_LENGTH; at++) hash = roll(hash, spelling.charCodeAt(at));
    const bucket = index.get(hash) ?? { spellings: new Set(), lengths: new Set() };
    bucket.spellings.add(spelling);
    bucket.lengths.add(spelling.length);
    index.set(hash, bucket);
  }
}

/** A password that is a word or a number is not given away by a longer word or number. */
function isInsideWord(text: string, start: number, end: number): boolean {
  const found = text.slice(start, end);
  const neighbours = text.charAt(start - 1) + text.charAt(end);
  return /^[A-Z]?[a-z]{1,15}$/.test(found)
    ? /[a-z]/.test(neighbours)
    : /^\d{1,15}$/.test(found) && /\d/.test(neighbours);
}

/** The length of a value's start that stands before an ellipsis, where a server or a message has cut it short. */
function cutLength(text: string, start: number, bucket: Bucket): number {
  const length = text.slice(start, start + PIECE_LENGTH).search(/…|\.\.\./);
  if (length < MIN_PART_LENGTH) return 0;
  const part = text.slice(start, start + length);
  // Thousands of tokens can start alike.
  const sorted = (bucket.sorted ??= [...bucket.spellings].sort());
  const next = sorted[firstIndexWhere(sorted.length, (at) => (sorted[at] ?? '') >= part)];
  return next?.startsWith(part) ? length : 0;
}

function search(text: string, index: Index): Secret[] {
  const found: Secret[] = [];
  let hash = 0;
  for (let at = 0; at < text.length; at++) {
    hash = roll(hash, text.charCodeAt(at));
    const bucket = index.get(hash);
    const start = at + 1 - MIN_LENGTH;
    if (!bucket || start < 0) continue;
    let longest = 0;
    for (const length of bucket.lengths) {
      const fits = length > longest && start + length <= text.length;
      if (fits && bucket.spellings.has(text.slice(start, start + length))) longest = length;
    }
    const end = start + (longest || cutLength(text, start, bucket));
    if (end > start && !isInsideWord(text, start, end)) found.push({ start, end, kind: KIND });
  }
  return found;
}

/** The values of a text's secrets that are to be removed from other places too. */
export function distinctiveValues(text: string, secrets: readonly Secret[]): string[] {
  return secrets.flatMap(({ start, end, isGuess }) => (isGuess ? [] : text.slice(start, end))).filter(isDistinctive);
}

/** As `findValues`, at once. For a line or a name. */
export function valuesIn(text: string, values: readonly string[]): Secret[] {
  if (values.length === 0) return [];
  const index = indexes.get(values) ?? new Map<number, Bucket>();
  if (!indexes.has(values)) for (const value of values) add(index, value);
  indexes.set(values, index);
  return mergeSecrets(findThroughEscapes(text, (level) => search(level, index)));
}

/**
 * Where known secret values stand in a text: as they are, with JSON, percent or XML escapes, in base64, line by line,
 * or cut short. In order, and not overlapping. The work on `values` is kept for as long as that array lives.
 */
export async function findValues(text: string, values: readonly string[], signal?: AbortSignal): Promise<Secret[]> {
  if (values.length === 0) return [];
  if (!indexes.has(values)) {
    const index: Index = new Map();
    for (const value of values) {
      add(index, value);
      await giveWay(signal);
    }
    indexes.set(values, index);
  }
  const found: Secret[] = [];
  for (let from = 0; from < text.length; from += WINDOW) {
    for (const { start, end, kind } of valuesIn(text.slice(from, from + WINDOW + OVERLAP), values)) {
      found.push({ start: from + start, end: from + end, kind });
    }
    await giveWay(signal);
  }
  return mergeSecrets(found);
}
