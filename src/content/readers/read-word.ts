import type { DocumentText } from '../../base/jobs';
import { escapeInline, Pictures } from '../documents/markdown';
import { child, children, isOn, outermost, type Tag } from '../documents/markup';
import { Part } from '../documents/office-package';
import { blockMarkdown, cellMarkdown } from '../documents/word-blocks';
import { Numbering } from '../documents/word-numbering';
import { PartReader, type Shared } from '../documents/word-part';
import { Styles } from '../documents/word-styles';
import { checkTextLength, damaged, unzip } from '../unpack';

// The reader is ours because the libraries drop what Word only works out as it draws, such as the numbers of clauses.

/** Each different page header and footer that a section shows. */
function pageMargins(main: Part, kind: 'header' | 'footer', shared: Shared): string[] {
  const hasEvenPages = isOn(child(main.ofType('settings')?.root, 'evenAndOddHeaders'));
  const parts = outermost(main.root, 'sectPr').flatMap((section) =>
    children(section, `${kind}Reference`)
      .filter(({ attributes: { type } }) =>
        type === 'first' ? isOn(child(section, 'titlePg')) : type !== 'even' || hasEvenPages,
      )
      .flatMap(({ attributes }) => main.withId(attributes.id) ?? []),
  );
  const texts = [...new Set(parts)].map((part) => cellMarkdown(new PartReader(part, shared).blocks(part.root)));
  return [...new Set(texts)].filter((text) => /[\p{L}\p{N}]/u.test(text)).map((text) => `[page ${kind}: ${text}]`);
}

function notesOf(main: Part, shared: Shared): string[] {
  const unread = new Map<string, { part: Part; tag: Tag }>();
  for (const kind of Object.keys(shared.noteCounts)) {
    const part = main.ofType(`${kind}s`);
    if (part) for (const tag of children(part.root)) unread.set(`${kind} ${tag.attributes.id}`, { part, tag });
  }
  const written: string[] = [];
  // A note may refer to more notes, which this loop then meets too.
  for (const [label, { kind, id }] of shared.notes) {
    const found = unread.get(`${kind} ${id}`);
    unread.delete(`${kind} ${id}`);
    if (!found) continue;
    const text = blockMarkdown(new PartReader(found.part, shared).blocks(found.tag)).trim();
    const author = kind === 'comment' ? `Comment by ${escapeInline(found.tag.attributes.author || 'unknown')}: ` : '';
    written.push(`[^${label}]: ${author}${text.replace(/\n(?=.)/g, '\n    ')}`);
  }
  return written;
}

function documentOf(main: Part | undefined): DocumentText {
  const body = child(main?.root, 'body');
  if (!main || !body) throw new Error('it has no body');
  const styles = new Styles(main.ofType('styles')?.root);
  const shared: Shared = {
    styles,
    numbering: new Numbering(main.ofType('numbering')?.root, styles),
    pictures: new Pictures(),
    notes: new Map(),
    noteCounts: { footnote: 0, endnote: 0, comment: 0 },
  };
  const sections = [
    ...pageMargins(main, 'header', shared),
    blockMarkdown(new PartReader(main, shared).blocks(body)),
    ...pageMargins(main, 'footer', shared),
    ...notesOf(main, shared),
  ];
  return { text: `${sections.filter(Boolean).join('\n\n')}\n`, images: shared.pictures.all };
}

export function read(bytes: Uint8Array): DocumentText {
  const files = unzip(bytes);
  let document: DocumentText;
  try {
    document = documentOf(Part.mainOf(files));
  } catch (error) {
    throw damaged('Word document', error);
  }
  checkTextLength(document.text.length);
  return document;
}
