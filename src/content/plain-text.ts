import { RENDERED_TAGS } from '../base/html-tags';

const LABEL = String.raw`(?:\\.|[^[\]\\]|\[[^[\]]*\])*`;
/** `(address "title")` or `[reference]`. */
const TARGET = String.raw`(?:\((?:\\.|[^()\\\n]|\([^()\n]*\))*\)|\[[^[\]\n]*\])`;
const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', '#39': "'", nbsp: ' ' };

/** In the order of the arguments of `plainText`'s replacer. What has no group is dropped. */
const MARKUP = new RegExp(
  [
    /```+[\w+#-]*\s([^]*?)(?:```+|$(?![^]))/.source,
    /`((?:[^`\n]|\n(?!\s*\n))+)`/.source,
    /\\([!-/:-@[-`{-~])/.source,
    // A picture that is a link is a badge.
    String.raw`\[!\[[^[\]]*\]${TARGET}\]${TARGET}`,
    String.raw`(?:!|(?<![\w\]](?=\[[^[\]]*\]\[)))\[(${LABEL})\]${TARGET}`,
    // A named group would make an object for each match.
    String.raw`(?<![\w*])(\*{1,3}|_{1,3}|~~)(?=[^\s*_~])([^\n]+?)(?<=[^\s*\\])\5(?![\w*])`,
    String.raw`</?(${RENDERED_TAGS.join('|')})(?:\s[^<>]*)?/?>`,
    `&(${Object.keys(ENTITIES).join('|')});`,
    /<!--[^]*?-->|^\[[^[\]^\n]+\]: .*|\{#[\w.:-]+\}|^ ?\*\* | \*\*(?= *(?:<a |$))/.source,
  ].join('|'),
  'gm',
);
const MAY_HOLD_MARKUP = /[`\\[*_~<&{]/;
const FRONT_MATTER = /^\ufeff?(?:---\r?\n[^]{0,20000}?\n---\r?\n)?/;
const PARTS_WORDS = /^(?:br|p|div|li|t[dhr]|d[dt])$/;
const LONGEST_HEADING = { written: 2000, read: 200 };

/**
 * A heading or a passage of Markdown as it reads: without link targets, tags, escapes and emphasis. Code keeps the marks
 * inside it. It is made for fragments of a few thousand characters, of which a parser would take ten times as long.
 */
export function plainText(markdown: string): string {
  if (!MAY_HOLD_MARKUP.test(markdown)) return markdown;
  return markdown.replace(MARKUP, (_markup, ...groups: (string | undefined)[]) => {
    const [block, code, escaped, label, , emphasized, tag, entity] = groups;
    if (tag) return PARTS_WORDS.test(tag) ? ' ' : '';
    if (entity) return ENTITIES[entity] ?? '';
    return block ?? code ?? escaped ?? plainText(label ?? emphasized ?? '');
  });
}

/** Where the text begins after its front matter, if it has any. */
export function bodyStartOf(markdown: string): number {
  return FRONT_MATTER.exec(markdown)?.[0].length ?? 0;
}

/** On one line, and cut where it is too long for a title. */
export function plainHeading(markdown: string): string {
  return plainText(markdown.slice(0, LONGEST_HEADING.written))
    .replace(/\s+/g, ' ')
    .trim()
    .slice(0, LONGEST_HEADING.read);
}
