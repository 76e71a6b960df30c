import { extensionOf } from '../content/naming';
import { textTypeOfName } from '../content/media-type';
import { safeFileName } from '../base/escape';
import { refKey } from '../base/resource';
import { lastSegment } from '../secrets/uri-text';
import { counted, someOf } from '../base/wording';
import type { Draft } from './draft';
import { type Envelope, joined, lineCount } from './envelope';
import { partName } from '../content/excerpts';

/** Chat follows a file with one of these names as instructions. */
const PROMPT_FILE = /\.(?:instructions|prompt|agent|chatmode)\.md$/i;

/** The files behind one action. Chat splits its share equally among chips, so all the text is in one. */
export interface Chip {
  /** For people, without the servers' names. */
  readonly title: string;
  readonly name: string;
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

function firstFree(names: readonly string[], isTaken: (name: string) => boolean): string {
  const [plain = ''] = names;
  let name = names.find((each) => !isTaken(each));
  for (let count = 2; name === undefined; count++) {
    if (!isTaken(`(${count}) ${plain}`)) name = `(${count}) ${plain}`;
  }
  return name;
}

export function serverNames(drafts: readonly Draft[]): string {
  return someOf([...new Set(drafts.map(({ provenance }) => provenance.server))], 2);
}

function partSuffix(draft: Draft): string {
  if (draft.sections) return ` § ${someOf(draft.sections, 1)}`;
  if (draft.image) return ' (source)';
  return draft.spans ? ` ${partName(draft).replace(/ of \d+/g, '')}` : '';
}

/** The plainest first. The next adds the folder, which tells one `README.md` from another. */
function titlesOf(drafts: readonly Draft[]): string[] {
  const [first] = drafts;
  const count = new Set(drafts.map(({ ref }) => refKey(ref))).size;
  if (!first || count > 1) return [counted(count, 'resource')];
  const title = first.title + (drafts.length === 1 ? partSuffix(first) : '');
  const folder = lastSegment(first.provenance.uri.replace(/\/[^/]*$/, ''));
  return [title, `${folder} › ${title}`];
}

/** We cannot see the user's own chips or their model, so the first line, which survives a cut, says what to do then. */
function textOf(envelopes: readonly Envelope[]): string {
  const text = joined(envelopes);
  const size = `${counted(lineCount(text), 'line')} with ${counted(envelopes.length, 'labelled item')}`;
  return text.replace('\n', () => ` (This file has ${size}. If any are omitted here, read the file.)\n`);
}

function imagesOf(drafts: readonly Draft[]): Chip['images'] {
  const stems = new Set<string>();
  return drafts.flatMap(({ image, provenance, title }) => {
    if (!image) return [];
    const own = title.replace(/\.(?:png|jpe?g|gif|webp)$/i, '');
    const stem = firstFree([chipName(`${provenance.server} · ${own}`)], (each) => stems.has(each.toLowerCase()));
    stems.add(stem.toLowerCase());
    return { name: `${stem}.${extensionOf(image.mimeType) ?? ''}`, bytes: image.bytes };
  });
}

/** `taken` are the names of the chips beside it. A set's chip has the set's name. */
export function toChip(envelopes: readonly Envelope[], taken: readonly string[] = [], setName?: string): Chip {
  const drafts = envelopes.map(({ draft }) => draft);
  const nameOf = (title: string): string => textFileName(setName ? title : `${serverNames(drafts)} · ${title}`);
  const title = firstFree(setName ? [setName] : titlesOf(drafts), (each) => taken.includes(nameOf(each)));
  return { title, name: nameOf(title), text: textOf(envelopes), images: imagesOf(drafts) };
}
