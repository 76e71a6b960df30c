import { unescape } from 'node:querystring';
import { inSlices } from '../async/slices';
import { maskUri } from '../model/mask';
import { addressOf, type Entry, labelOf } from '../model/resource';

const DESCRIPTION_LENGTH = 1000;
const prepared = new WeakMap<readonly Entry[], string[]>();

/** Takes away what people do not type: letter case, Latin accents and compatibility forms. */
export function fold(text: string): string {
  const lower = text.toLowerCase();
  if (!/[^\0-~]/.test(lower)) return lower;
  return lower
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC')
    .replaceAll('ς', 'σ');
}

/** `label \t name address \n description`. Credentials are masked, so that a search cannot guess at them. */
function searchText(entry: Entry): string {
  const raw = addressOf(entry);
  const address = /[@=]/.test(raw) ? maskUri(raw) : raw;
  const spellings = address.includes('%') ? `${unescape(address)} ${address}` : address;
  const shown = (name: string): string => (name.includes('://') ? maskUri(name) : name);
  const name = entry.title === undefined ? '' : shown(entry.name);
  return fold(
    `${shown(labelOf(entry))}\t${name} ${spellings}\n${entry.description?.slice(0, DESCRIPTION_LENGTH) ?? ''}`,
  );
}

/** One text for each entry of a growing list. They are kept for as long as the list is. */
export async function searchTexts(entries: readonly Entry[], signal?: AbortSignal): Promise<readonly string[]> {
  const texts = prepared.get(entries) ?? [];
  prepared.set(entries, texts);
  await inSlices(
    texts.length,
    entries.length,
    (index) => (texts[index] ??= searchText(entries[index] as Entry)),
    signal,
  );
  return texts;
}
