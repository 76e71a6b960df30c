import { unescape } from 'node:querystring';
import { maskUri } from '../model/mask';
import { addressOf, type Entry, labelOf } from '../model/resource';

const SEARCHED_LENGTH = { name: 1000, address: 4000, description: 1000 };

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

const nameOf = (name = ''): string => name.slice(0, SEARCHED_LENGTH.name);
const descriptionOf = ({ description = '' }: Entry): string => description.slice(0, SEARCHED_LENGTH.description);

function spellingsOf(whole: string): string {
  const address = whole.slice(0, SEARCHED_LENGTH.address);
  return address.includes('%') ? `${unescape(address)} ${address}` : address;
}

/** `label \t name address \n description`. Credentials are masked, so that a search cannot guess at them. */
export function searchText(entry: Entry): string {
  const raw = addressOf(entry);
  const address = spellingsOf(/[@=]/.test(raw) ? maskUri(raw) : raw);
  const shown = (name: string): string => nameOf(name.includes('://') ? maskUri(name) : name);
  const name = entry.title === undefined ? '' : shown(entry.name);
  return fold(`${shown(labelOf(entry))}\t${name} ${address}\n${descriptionOf(entry)}`);
}

/** All the words of the entries' search texts, in no order. It takes a third of the time that those do. */
export function pooledText(entries: readonly Entry[]): string {
  const fields: ((entry: Entry) => string)[] = [
    ({ name }) => nameOf(name),
    ({ title }) => nameOf(title),
    (entry) => spellingsOf(addressOf(entry)),
    descriptionOf,
  ];
  return fold(fields.map((fieldOf) => entries.map(fieldOf).join(' ')).join(' '));
}
