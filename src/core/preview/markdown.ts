import MarkdownIt, { type Env, type Token } from 'markdown-it';
import { wordsOf } from './words';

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
const TAG_NAME = /<\/?[a-z][a-z\d]{0,9}(?=[\s/>])/gi;
const LAYOUT_ATTRIBUTE =
  /\s(?:(?:href|src|alt)=|open(?=>)|(?:align|valign|width|height|border|class|id|name|target|rel|lang|dir|colspan|rowspan)=(?:"[\w %-]{0,24}"|'[\w %-]{0,24}'|\w{1,24}))/gi;

// Links stay as they were written: a resource's URI is opaque, and the page never gives one to the browser.
const markdown = new MarkdownIt({ linkify: true });
markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
markdown.normalizeLink = markdown.normalizeLinkText = (href) => href;
markdown.validateLink = () => true;
// Raw HTML has no tag of ours to carry its lines, so an empty one goes before it.
markdown.renderer.rules.html_block = (tokens, index) => {
  const token = tokens[index];
  return token ? `<span${markdown.renderer.renderAttrs(token)}></span>${token.content}` : '';
};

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
    if (token.map && token.nesting >= 0) token.attrSet(linesAttribute, token.map.join(' '));
    const alignment = /left|center|right/.exec(String(token.attrGet('style')))?.[0];
    if (alignment) token.attrs = [['align', alignment]];
  }
  if (fenced !== text) tokens[0]?.attrSet('data-front-matter', '');

  const labels = new Set(Object.keys(env.references ?? {}));
  const prose = text
    .replace(/\[([^[\]]{1,40})\]/g, (whole, label: string) => (labels.has(label.toUpperCase()) ? ' ' : whole))
    .replace(/^[ \t>]*(?:`{3,}|~{3,}) ?[\w+#.-]{1,20}(?=\s)/gm, '')
    .replace(/&(?:[a-z]+\d*|#x?[\da-f]+);/gi, markdown.utils.unescapeAll)
    .replace(TAG_NAME, ' ')
    .replace(LAYOUT_ATTRIBUTE, ' ');
  return { html: markdown.renderer.render(tokens, markdown.options, env), linesAttribute, words: wordsOf(prose) };
}
