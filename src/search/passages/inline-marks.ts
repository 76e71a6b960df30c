const FENCE = /`{3,}\w* ?/;
const CODE = /`([^`\n]+)`/;
const LINK = /!?\[([^[\]]*)\]\([^()\s]*\)/;
const STRONG = /(?<![\w*])\*\*(?=[^\s*])([^*]+)(?<=\S)\*\*(?!\*)/;
const MARKED = new RegExp([FENCE, CODE, LINK, STRONG].map(({ source }) => source).join('|'), 'g');

/** A line of Markdown as it reads, for a row that shows only plain text. Code keeps the marks inside it. */
export function withoutInlineMarks(markdown: string): string {
  return markdown.replace(
    MARKED,
    (_marked, code?: string, link?: string, strong?: string) => code ?? withoutInlineMarks(link ?? strong ?? ''),
  );
}
