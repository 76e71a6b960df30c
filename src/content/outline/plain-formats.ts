import { plainHeading } from '../plain-text';
import { endOfLine, endOfMatch, type Heading } from './heading';

/** A title with the anchor above it, or else the line that opens a block. */
const ASCIIDOC_LINE =
  /^\ufeff?(?:\[[^\n]*\][ \t]*\r?\n)?(?<marks>={1,6}|#{1,6})[ \t]+(?<title>\S.*)|^(?<delimiter>([-./+=*_])\4{3,}(?=[ \t]*$)|```)/gm;
/** A title between an optional overline and an underline, each of one punctuation mark. */
const RST_TITLE =
  /^\ufeff?(?:(?<overline>([!-/:-@[-`{-~])\2+)[ \t]*\r?\n[ \t]*)?(?<title>\S.*)\r?\n(?<underline>([!-/:-@[-`{-~])\5+)[ \t]*$/gm;
/** A shorter underline that is also shorter than its title is ordinary text. */
const SURE_UNDERLINE = 4;

export function asciidocHeadings(text: string): Heading[] {
  const headings: Heading[] = [];
  ASCIIDOC_LINE.lastIndex = 0;
  for (let match; (match = ASCIIDOC_LINE.exec(text));) {
    const { marks, title = '', delimiter = '' } = match.groups ?? {};
    const end = endOfLine(text, ASCIIDOC_LINE.lastIndex);
    if (marks) {
      const written = title
        .replace(/\[\[[^[\]]*\]\]/g, '')
        .trimEnd()
        .replace(/\s=+$/, '');
      headings.push({ title: plainHeading(written), level: marks.length, start: match.index, end });
    } else {
      const closing = new RegExp(`^[${delimiter.charAt(0)}]{${delimiter.length}}[ \\t]*$`, 'gm');
      ASCIIDOC_LINE.lastIndex = endOfMatch(text, closing, end) ?? text.length;
    }
  }
  return headings;
}

/** In reStructuredText, the order in which the styles of titles first appear gives their levels. */
export function rstHeadings(text: string): Heading[] {
  const styles: string[] = [];
  return [...text.matchAll(RST_TITLE)].flatMap(({ 0: whole, index: start, groups }) => {
    const { overline = '', title = '', underline = '' } = groups ?? {};
    if (underline.length < Math.min(title.trimEnd().length, SURE_UNDERLINE) || !/[\p{L}\p{N}]/u.test(title)) return [];
    const style = overline.charAt(0) + underline.charAt(0);
    if (!styles.includes(style)) styles.push(style);
    const written = title.replace(/(?<!\w):[\w:]+:(?=`)/g, '').replaceAll('``', '`');
    const end = endOfLine(text, start + whole.length);
    return { title: plainHeading(written), level: styles.indexOf(style) + 1, start, end };
  });
}
