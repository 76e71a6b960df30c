// An agent takes a file or a tool's result a few kilobytes at a time, so what it is given is cut into chunks that each have a label.
import { createHash } from 'node:crypto';
import { type Envelope, sizeOfEnvelope } from './envelope';
import { Failure } from '../base/failure';
import { type Excerpt, lengthOf, ofSpans, spansOf, tokensOf } from './excerpt';
import { fitted, LEAST_PART_TOKENS, sideOf } from './fitting';
import { imageOf } from './prepared-item';
import { publicHash } from './redaction';

/** A Copilot session takes 8 KB. So does a reader that we do not know. */
export const CHUNK_BYTES = 8000;
/** With less, a long label would leave no room for text. */
export const LEAST_CHUNK_BYTES = 4000;
/** The clients that pass on more of a tool's result, by the name that they give in the handshake. */
const READERS: readonly (readonly [name: RegExp, bytes: number])[] = [
  [/^codex/i, 10_000],
  [/^claude-code/i, 32_000],
  [/^gemini-cli/i, 36_000],
];
/** A chunk has at least this much text, so that a reader always moves on. */
const LEAST_CHARACTERS = 64;
const LEAST_PART_BYTES = 2000;

/** Gives an excerpt as it would go out: redacted, altered and labelled. */
export type Label = (excerpt: Excerpt) => Promise<Envelope>;

/** What one answer to an agent may hold. */
export interface Room {
  readonly tokens: number;
  readonly bytes: number;
  readonly label: Label;
}

export interface Page {
  readonly excerpts: readonly Excerpt[];
  /** Where the next page begins, if there is one. */
  readonly cursor?: string | undefined;
}

export function chunkBytesOf(clientName: string | undefined): number {
  return READERS.find(([name]) => name.test(clientName ?? ''))?.[1] ?? CHUNK_BYTES;
}

/** The excerpt itself if it fits, and else its start. Only the finished text tells, since a character can take 1 to 10 bytes. */
async function firstChunk(excerpt: Excerpt, bytes: number, label: Label): Promise<Excerpt> {
  if (bytes === Infinity) return excerpt;
  for (let length = bytes; ;) {
    const chunk = sideOf(excerpt, 'start', Math.max(length, LEAST_CHARACTERS));
    const size = sizeOfEnvelope(await label(chunk));
    if (size <= bytes || length <= LEAST_CHARACTERS) return chunk;
    length = Math.floor((Math.min(length, lengthOf(chunk)) * bytes * 0.99) / size);
  }
}

function endOf(excerpt: Excerpt): number {
  return spansOf(excerpt).at(-1)?.end ?? 0;
}

function from(excerpt: Excerpt, offset: number): Excerpt {
  const rest = spansOf(excerpt).map(({ start, end }) => ({ start: Math.max(start, offset), end }));
  return { ...excerpt, ...ofSpans(excerpt.item, rest) };
}

/** They join up without gap or overlap. */
export async function inChunks(excerpt: Excerpt, bytes: number, label: Label): Promise<Excerpt[]> {
  const chunks: Excerpt[] = [];
  for (let rest = excerpt; ;) {
    const chunk = await firstChunk(rest, bytes, label);
    chunks.push(chunk);
    if (endOf(chunk) === endOf(excerpt)) return chunks;
    rest = from(rest, endOf(chunk));
  }
}

/** A secret of another length moves all that follows it, though the public hash stays. */
async function versionOf(excerpts: readonly Excerpt[]): Promise<string> {
  const hashes = await Promise.all(excerpts.map(async ({ item }) => [await publicHash(item), item.text.length]));
  return createHash('sha256').update(hashes.join()).digest('hex').slice(0, 8);
}

/**
 * As much as fits in one answer, from the cursor on. The pages of one version join up without gap or overlap. With
 * `keepsWhole`, only a first excerpt that is too large by itself is cut.
 */
export async function nextPage(
  all: readonly Excerpt[],
  room: Room,
  { cursor, keepsWhole = false }: { readonly cursor?: string | undefined; readonly keepsWhole?: boolean },
): Promise<Page> {
  const version = await versionOf(all);
  const [, cursorVersion, first, offset] = /^(\w+)\.(\d+)\.(\d+)$/.exec(cursor ?? `${version}.0.0`) ?? [];
  if (cursorVersion !== version) {
    throw new Failure('stale-cursor', 'The resource has changed since that cursor. Read it again without one.');
  }
  const excerpts: Excerpt[] = [];
  // Even the smallest budget must move an agent forward.
  let tokens = Math.max(room.tokens, LEAST_PART_TOKENS);
  let { bytes } = room;
  for (const [index, excerpt] of all.entries()) {
    if (index < Number(first)) continue;
    const start = index === Number(first) ? Number(offset) : 0;
    const rest = start === 0 ? excerpt : from(excerpt, start);
    const isImage = imageOf(rest.item) !== undefined;
    const isOverBudget = tokensOf([rest]) > tokens;
    const affordable = isOverBudget && !isImage ? await fitted(rest, 'start', tokens) : rest;
    const chunk = await firstChunk(affordable, bytes, room.label);
    const size = bytes === Infinity ? 0 : sizeOfEnvelope(await room.label(chunk));
    const isCut = endOf(chunk) < endOf(rest);
    const fitsWhole = !isOverBudget && !isCut && size <= bytes;
    const isWorthCutting = !keepsWhole && !isImage && tokens >= LEAST_PART_TOKENS && bytes >= LEAST_PART_BYTES;
    if (excerpts.length > 0 && !fitsWhole && !(isWorthCutting && size <= bytes)) {
      return { excerpts, cursor: `${version}.${index}.${start}` };
    }
    excerpts.push(chunk);
    if (isCut) return { excerpts, cursor: `${version}.${index}.${endOf(chunk)}` };
    tokens -= tokensOf([chunk]);
    bytes -= size;
  }
  return { excerpts };
}
