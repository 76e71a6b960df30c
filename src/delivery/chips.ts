import { extensionOf } from '../content/naming';
import { textTypeOfName } from '../content/media-type';
import { safeFileName } from '../base/escape';
import { refKey } from '../base/resource';
import { lastSegment } from '../secrets/uri-text';
import { counted, someOf } from '../base/wording';
import { lineRanges, nameOfLines } from '../content/selection';
import { byExcerpt, type Envelope, joined } from './envelope';
import { type Excerpt, spansOf } from './excerpt';
import { imageOf, type PreparedItem } from './prepared-item';

/** Chat follows a file with one of these names as instructions. */
const PROMPT_FILE = /\.(?:instructions|prompt|agent|chatmode)\.md$/i;

/** The files behind one action. All the text is in one. */
export interface Chip {
  /** For people, without the servers' names. */
  readonly title: string;
  readonly name: string;
  /** What stands in the text before the envelopes. */
  readonly head: string;
  readonly envelopes: readonly Envelope[];
  readonly text: string;
  readonly images: readonly { readonly name: string; readonly bytes: Uint8Array }[];
}

/** A chip shows `$(name)` as an icon. */
function chipName(label: string): string {
  return safeFileName(label.replaceAll('$(', '$ ('));
}

/** Chat goes by the extension: text under an image's name gets no chip, and under a notebook's it is left out. */
function textFileName(label: string): string {
  const name = chipName(label);
  const isHarmless =
    !/\.\w+$/.test(name) || (textTypeOfName(name) && !/\.(?:svg|env|ipynb)$/i.test(name) && !PROMPT_FILE.test(name));
  return isHarmless ? name : `${name}.txt`;
}

export function serverNames(items: readonly PreparedItem[]): string {
  return someOf([...new Set(items.map(({ provenance }) => provenance.server))], 2);
}

function partSuffix(excerpt: Excerpt): string {
  const { item, part } = excerpt;
  if (part.type === 'sections') return ` § ${someOf(part.names, 1)}`;
  if (part.type === 'spans') return ` ${nameOfLines(lineRanges(item, spansOf(excerpt)))}`;
  return imageOf(item) ? ' (source)' : '';
}

/** The plainest first. The next adds the folder, which tells one `README.md` from another. */
function titlesOf(excerpts: readonly Excerpt[]): string[] {
  const [first] = excerpts;
  const count = new Set(excerpts.map(({ item }) => refKey(item.ref))).size;
  if (!first || count > 1) return [counted(count, 'resource')];
  const title = first.item.title + (excerpts.length === 1 ? partSuffix(first) : '');
  const folder = lastSegment(first.item.provenance.uri.replace(/\/[^/]*$/, ''));
  return folder.endsWith(':') ? [title] : [title, `${folder} › ${title}`];
}

function imagesOf(items: readonly PreparedItem[]): Chip['images'] {
  const stems = new Set<string>();
  return items.flatMap((item) => {
    const { provenance, title } = item;
    const image = imageOf(item);
    if (!image) return [];
    const own = title.replace(/\.(?:png|jpe?g|gif|webp)$/i, '');
    const plain = chipName(`${provenance.server} · ${own}`);
    let stem = plain;
    for (let count = 2; stems.has(stem.toLowerCase()); count++) stem = `(${count}) ${plain}`;
    stems.add(stem.toLowerCase());
    return { name: `${stem}.${extensionOf(image.mimeType) ?? ''}`, bytes: image.bytes };
  });
}

interface ChipOptions {
  readonly head?: string;
  /** The names of the chips that may be beside it. The user may have removed those, so they are not counted. */
  readonly taken?: readonly string[];
  readonly groupName?: string | undefined;
}

/** Its name is all that an agent sees before it reads, so it names the servers. Chat clips a name's end, so a group's comes first. */
export function toChip(envelopes: readonly Envelope[], { head = '', taken = [], groupName }: ChipOptions = {}): Chip {
  const excerpts = [...byExcerpt(envelopes).keys()];
  const items = excerpts.map(({ item }) => item);
  const servers = serverNames(items);
  const nameOf = (title: string): string => textFileName(groupName ? `${title} · ${servers}` : `${servers} · ${title}`);
  const titles = groupName ? [groupName] : titlesOf(excerpts);
  const title = titles.find((each) => !taken.includes(nameOf(each))) ?? titles[0] ?? '';
  return { title, name: nameOf(title), head, envelopes, text: head + joined(envelopes), images: imagesOf(items) };
}
