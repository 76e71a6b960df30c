import MarkdownIt, { type Env, type StateBlock, type StateCore, type StateInline, type Token } from 'markdown-it';
import footnotes from 'markdown-it-footnote';
import { RENDERED_TAGS } from '../base/html-tags';
import { wordsOf } from './shown-markdown';

export interface RenderedMarkdown {
  /** Not yet safe: it holds the document's own HTML. */
  readonly html: string;
  /**
   * The attribute that gives a block's zero-based lines, as `<first> <after last>`. It is random, so that a document
   * cannot make a selection stand for other lines than it shows.
   */
  readonly linesAttribute: string;
  /** The words of the source, without those of its markup. */
  readonly words: readonly string[];
}

const FRONT_MATTER = /^---[ \t]*\r?\n((?:[^\n]*\n)*?)(?:---|\.\.\.)[ \t]*(?:\r?\n|$)/;
const FORMATTING_TAG = /<(?:b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)\b/gi;
const MOST_RAW_TAGS = 5000;
const MOST_REPEATED_TAGS = 200_000;
const TAG_NAME = new RegExp(`</?(${RENDERED_TAGS.join('|')})(?=[\\s/>])`, 'gi');
/** `$x$`, `$$x$$` and `\(x\)`. What stands beside a `$` tells a formula from two prices or variables. */
const FORMULA = /\$\$[^$`]{1,2000}\$\$|\$(?!\s)[^$`]{1,1000}(?<![\s\\])\$(?![\w{\\])|\\\([^`]{1,1000}?\\\)/y;
/** Between `\(` and `\)` there is mostly prose whose brackets were escaped. A formula has a command, an index or a product. */
const MATHEMATICS = /(?<!\\)\\[a-z]{2}|(?:\b\w|[})])[_^][\w{\\]|[\w)]\*\w/i;
const PROSE = /\]\(|(?<!\\)\\[-._(+]/;
const FORMULA_FENCES: Partial<Record<string, string>> = { $$: '$$', '\\[': '\\]' };
const MOST_FORMULA_LINES = 200;
/** Generators of manuals write `** Name **`, which CommonMark leaves as it is. Inside a line, it could be a power. */
const SPACED_STRONG = /\*\*(?: [^*\n]+|[^*\n]+ )\*\*(?=\s|$)/y;
const MOST_ADDED_CELLS = 20_000;
const LAYOUT_ATTRIBUTE =
  /\s(?:(?:href|src|alt)=|open(?=>)|(?:id|name)=["'][^\s"'<>]{1,200}["']|(?:align|valign|width|height|border|class|id|name|target|rel|lang|dir|colspan|rowspan)=(?:"[\w %-]{0,24}"|'[\w %-]{0,24}'|\w{1,24}))/gi;

/** Keeps a formula from being read as emphasis and escapes. */
function inlineFormula(state: StateInline, isProbe: boolean): boolean {
  FORMULA.lastIndex = state.pos;
  const formula = FORMULA.exec(state.src)?.[0];
  if (!formula || state.pos + formula.length > state.posMax) return false;
  if (formula.startsWith('\\') && (!MATHEMATICS.test(formula) || PROSE.test(formula.slice(2)))) return false;
  if (!isProbe) state.push('code_inline', 'code', 0).content = formula;
  state.pos += formula.length;
  return true;
}

function blockFormula(state: StateBlock, first: number, end: number, isProbe: boolean): boolean {
  const lineAt = (line: number): string =>
    state.src.slice((state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0), state.eMarks[line]).trimEnd();
  const opening = lineAt(first);
  const closer = FORMULA_FENCES[opening.slice(0, 2)];
  // Within one line, `\[` is an escaped bracket, and `$$` is left to the inline rule.
  if (!closer || (closer === '$$' ? opening.includes(closer, 2) : opening.length > 2)) return false;
  for (let last = first + 1; last < Math.min(end, first + MOST_FORMULA_LINES); last++) {
    if (!lineAt(last).endsWith(closer)) continue;
    if (isProbe) return true;
    state.line = last + 1;
    const content = state.getLines(first, state.line, state.blkIndent, true);
    Object.assign(state.push('code_block', 'code', 0), { content, map: [first, state.line] });
    return true;
  }
  return false;
}

function spacedStrong(state: StateInline, isProbe: boolean): boolean {
  const { src, pos, posMax } = state;
  SPACED_STRONG.lastIndex = pos;
  if (isProbe || (pos > 0 && src[pos - 1] !== '\n') || !SPACED_STRONG.test(src)) return false;
  const end = SPACED_STRONG.lastIndex;
  if (end > posMax) return false;
  state.push('strong_open', 'strong', 1);
  Object.assign(state, { pos: pos + 2, posMax: end - 2 });
  state.md.inline.tokenize(state);
  state.push('strong_close', 'strong', -1);
  Object.assign(state, { pos: end, posMax });
  return true;
}

/** The parser drops the cells of a row that go past those of the table's first row, which may be only a title. */
function keepExtraCells(state: StateCore): void {
  const lines = state.src.split('\n');
  let written: string[] = [];
  let room = MOST_ADDED_CELLS;
  state.tokens = state.tokens.flatMap((token) => {
    if (token.type === 'tr_open') {
      const line = lines[token.map?.[0] ?? -1] ?? '';
      written = line
        .replace(/^[\s>]*\|?/, '')
        .trimEnd()
        .replace(/(?<!\\)\|$/, '')
        .split(/(?<!\\)\|/);
    }
    if (token.type === 'td_open') written.shift();
    if (token.type === 'th_open') written = [];
    if (token.type !== 'tr_close' || (room -= written.length) < 0) return token;
    const cells = written.flatMap((cell) => [
      Object.assign(new state.Token('td_open', 'td', 1), { block: true }),
      Object.assign(new state.Token('inline', '', 0), { content: cell.replaceAll('\\|', '|').trim(), children: [] }),
      Object.assign(new state.Token('td_close', 'td', -1), { block: true }),
    ]);
    return [...cells, token];
  });
}

/** The name of the tag that this starts with, if it is one that is rendered. */
function renderedTag(html: string): string | undefined {
  const name = /^<\/?([a-z][a-z\d]*)(?=[\s/>]|$)/i.exec(html)?.[1]?.toLowerCase();
  return name !== undefined && RENDERED_TAGS.includes(name) ? name : undefined;
}

/** In a sentence, `<host>` is a placeholder and `List<U>` a type. A tag is markup only if it is known and is closed. */
function showUnknownTags(tokens: readonly Token[]): void {
  const tags = tokens.filter(({ type, content }) => type === 'html_inline' && !content.startsWith('<!--'));
  const closed = new Set(
    tags.filter(({ content }) => content.startsWith('</')).map(({ content }) => renderedTag(content)),
  );
  for (const tag of tags) {
    const name = renderedTag(tag.content);
    const isMarkup = name !== undefined && (closed.has(name) || /^<(?:br|hr)\b|=/i.test(tag.content));
    if (!isMarkup) tag.type = 'text';
  }
}

/** Raw HTML has no tag of ours to carry its lines, so an empty one goes before it. */
function renderHtmlBlock(token: Token): string {
  const { content } = token;
  const attributes = markdown.renderer.renderAttrs(token);
  const isMarkup = (html: string): boolean => renderedTag(html) !== undefined || /^<!--[^]*-->/.test(html);
  if (!isMarkup(content.trimStart())) return `<pre${attributes}>${markdown.utils.escapeHtml(content)}</pre>`;
  const lastCommentEnd = content.lastIndexOf('-->');
  const html = content.replace(/<(?:!--|\/?[^\s<>/]*)/g, (start, at: number) =>
    renderedTag(start) !== undefined || (start === '<!--' && at < lastCommentEnd) ? start : `&lt;${start.slice(1)}`,
  );
  return `<span${attributes}></span>${html}`;
}

// Links stay as they were written: a resource's URI is opaque, and the page never gives one to the browser.
const markdown = new MarkdownIt({ linkify: true }).use(footnotes).disable('footnote_inline');
markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
markdown.normalizeLink = (href) => href;
markdown.normalizeLinkText = (text) => text;
markdown.validateLink = () => true;
markdown.inline.ruler.before('escape', 'formula', inlineFormula);
markdown.inline.ruler.before('emphasis', 'spaced_strong', spacedStrong);
markdown.core.ruler.before('inline', 'extra_cells', keepExtraCells);
markdown.block.ruler.before('fence', 'formula', blockFormula, { alt: ['paragraph'] });
markdown.renderer.rules.html_block = (tokens, index) => (tokens[index] ? renderHtmlBlock(tokens[index]) : '');

const count = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

/** A browser's parser slows with each open tag, and repeats each unclosed formatting tag in every later block. */
function isCostlyHtml(tokens: readonly Token[]): boolean {
  const all = tokens.flatMap((token) => token.children ?? token);
  const html = all.flatMap(({ type, content }) => (type.startsWith('html_') ? content : [])).join('');
  const tags = count(html, /<[a-z]/gi);
  return tags > MOST_RAW_TAGS || count(html, FORMATTING_TAG) * (tags + tokens.length / 2) > MOST_REPEATED_TAGS;
}

/** HTML that could freeze the page is shown as text. */
function parse(text: string, env: Env): Token[] {
  const tokens = markdown.set({ html: true }).parse(text, env);
  return isCostlyHtml(tokens) ? markdown.set({ html: false }).parse(text, env) : tokens;
}

export function renderMarkdown(source: string): RenderedMarkdown {
  const text = source.replace(/^\ufeff/, '').replace(/\r(?!\n)/g, ' ');
  // A fence of the same number of lines keeps the line numbers true.
  const fenced = text.replace(FRONT_MATTER, (whole, fields: string) =>
    /^[\w"'-]+:/m.test(fields) && !fields.includes('~~~') ? `~~~yaml\n${fields}~~~\n` : whole,
  );
  const linesAttribute = `data-lines-${Math.random().toString(36).slice(2)}`;
  const env: Env = {};
  const tokens = parse(fenced, env);
  for (const token of tokens) {
    showUnknownTags(token.children ?? []);
    if (token.map && token.nesting >= 0) token.attrSet(linesAttribute, token.map.join(' '));
    const alignment = /left|center|right/.exec(String(token.attrGet('style')))?.[0];
    if (alignment) token.attrs = [['align', alignment]];
  }
  if (fenced !== text) tokens[0]?.attrSet('data-front-matter', '');

  const labels = new Set(Object.keys(env.references ?? {}));
  const prose = text
    .replace(/\[([^[\]]{1,40})\]/g, (whole, label: string) =>
      labels.has(label.toUpperCase()) || label.startsWith('^') ? ' ' : whole,
    )
    .replace(/^[ \t>]*(?:`{3,}|~{3,}) ?[\w+#.,-]{1,30}(?=\s)/gm, '')
    .replace(/&(?:[a-z]+\d*|#x?[\da-f]+);/gi, markdown.utils.unescapeAll)
    .replace(TAG_NAME, ' ')
    .replace(LAYOUT_ATTRIBUTE, ' ');
  return { html: markdown.renderer.render(tokens, markdown.options, env), linesAttribute, words: wordsOf(prose) };
}
