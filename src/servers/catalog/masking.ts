import type { ListEntry } from '../../base/resource';
import { giveWay } from '../../base/slices';
import { maskedStart, maskText } from '../../secrets/mask';

/** A longer name, title or description is cut. */
const LONGEST_TEXT = 4000;
/** About as much text as is scanned in a few milliseconds. */
const BLOCK_LENGTH = 1 << 15;

function textOf({ name, title = '', description = '' }: ListEntry): string {
  return `${name}\n${title}\n${description}\n`;
}

export function maskedEntry<Entry extends ListEntry>(entry: Entry, secrets: readonly string[]): Entry {
  const masked = (text: string): string => maskedStart(text, LONGEST_TEXT, secrets);
  const { name, title, description } = entry;
  return {
    ...entry,
    name: masked(name),
    title: title && masked(title),
    description: description && masked(description),
  };
}

/** Nothing later sees a name or a description unmasked. One scan of a whole block spares nearly every entry its own. */
export async function maskedEntries<Entry extends ListEntry>(
  entries: readonly Entry[],
  secrets: readonly string[],
): Promise<Entry[]> {
  const result: Entry[] = [];
  let block: Entry[] = [];
  let pooled = '';
  for (const [index, entry] of entries.entries()) {
    const text = textOf(entry);
    block.push(text.length > LONGEST_TEXT ? maskedEntry(entry, secrets) : entry);
    pooled += text.slice(0, LONGEST_TEXT);
    if (pooled.length < BLOCK_LENGTH && index < entries.length - 1) continue;
    const isClean = maskText(pooled, secrets) === pooled;
    for (const each of block) {
      result.push(isClean ? each : maskedEntry(each, secrets));
      if (!isClean) await giveWay();
    }
    block = [];
    pooled = '';
    await giveWay();
  }
  return result;
}
