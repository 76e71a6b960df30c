import { unescape } from 'node:querystring';
import { giveWay } from '../async/slices';
import { maskUri } from '../model/mask';
import { addressOf, type Entry, labelOf } from '../model/resource';

const SEARCHED_LENGTH = { label: 1000, address: 4000, description: 1000 };
const SHEET_ENTRIES = 500;
const BETWEEN_ENTRIES = '\0';

/** The search texts of neighbouring entries in one string, so that one look rules out all of them. */
export interface Sheet {
  readonly from: number;
  readonly to: number;
  readonly text: string;
}

const prepared = new WeakMap<readonly Entry[], Sheet[]>();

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

function searchedName(name: string): string {
  return (name.includes('://') ? maskUri(name) : name).slice(0, SEARCHED_LENGTH.label);
}

/** `label \t name address \n description`. Credentials are masked, so that a search cannot guess at them. */
function searchText(entry: Entry): string {
  const raw = addressOf(entry);
  const address = (/[@=]/.test(raw) ? maskUri(raw) : raw).slice(0, SEARCHED_LENGTH.address);
  const spellings = address.includes('%') ? `${unescape(address)} ${address}` : address;
  const name = entry.title === undefined ? '' : searchedName(entry.name);
  const description = entry.description?.slice(0, SEARCHED_LENGTH.description) ?? '';
  return `${searchedName(labelOf(entry))}\t${name} ${spellings}\n${description}`.replaceAll(BETWEEN_ENTRIES, ' ');
}

/** The sheets of a growing list. They are kept for as long as the list is. */
export async function sheetsOf(entries: readonly Entry[], signal?: AbortSignal): Promise<readonly Sheet[]> {
  const sheets = prepared.get(entries) ?? [];
  prepared.set(entries, sheets);
  const end = entries.length;
  for (let from; (from = sheets.at(-1)?.to ?? 0) < end;) {
    const to = Math.min(from + SHEET_ENTRIES, end);
    sheets.push({ from, to, text: fold(entries.slice(from, to).map(searchText).join(BETWEEN_ENTRIES)) });
    await giveWay(signal);
  }
  return sheets;
}

export function textsOn({ text }: Sheet): string[] {
  return text.split(BETWEEN_ENTRIES);
}
