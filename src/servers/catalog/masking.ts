import type { ListEntry } from '../../base/resource';
import { giveWay } from '../../base/slices';
import { maskedStart, maskText } from '../../secrets/mask';

/** A longer name, title or description is cut. */
const LONGEST_TEXT = 4000;
/** About as much text as is scanned in a few milliseconds. */
const BLOCK_LENGTH = 1 << 15;

function textOf({ name, title, description }: ListEntry): string {
  return title === undefined && description === undefined ? name : `${name}\n${title ?? ''}\n${description ?? ''}`;
}

export function maskedEntry<Entry extends ListEntry>(entry: Entry, secrets: readonly string[]): Entry {
  const masked = (text: string): string => maskedStart(text, LONGEST_TEXT, secrets);
  const { name, title, description } = entry;
  return {
    ...entry,
    name: masked(name),
    title: title && masked(title),
    description: description && masked(description),
    ...('links' in entry && { links: entry.links?.map((link) => ({ ...link, name: masked(link.name) })) }),
  };
}

/** Nothing later sees a name or a description unmasked. A block is scanned at once, and its entries singly only after a hit. */
export async function maskedEntries<Entry extends ListEntry>(
  entries: readonly Entry[],
  secrets: readonly string[],
): Promise<Entry[]> {
  const result = [...entries];
  for (let from = 0, to = 0; from < entries.length; from = to) {
    const texts: string[] = [];
    for (let length = 0; to < entries.length && length < BLOCK_LENGTH; to++) {
      const text = textOf(entries[to] as Entry);
      texts.push(text);
      length += text.length + 1;
    }
    const pooled = texts.every(({ length }) => length <= LONGEST_TEXT) ? texts.join('\n') : undefined;
    const isClean = pooled !== undefined && maskText(pooled, secrets) === pooled;
    for (let index = from; !isClean && index < to; index++) {
      result[index] = maskedEntry(entries[index] as Entry, secrets);
      await giveWay();
    }
    await giveWay();
  }
  return result;
}
