import { codeSpan } from '../../base/escape';
import { escapeInline, linkTarget } from './markdown';

/** A stretch of a paragraph that is all formatted alike. */
export interface Run {
  readonly text: string;
  /** The text is Markdown already: a picture, an equation or a note in brackets. */
  readonly isMarkup?: boolean;
  readonly link?: string;
  readonly change?: 'ins' | 'del';
  readonly isHidden?: boolean;
  readonly isStruck?: boolean;
  readonly isUnderlined?: boolean;
  readonly isBold?: boolean;
  readonly isItalic?: boolean;
  readonly shift?: 'sup' | 'sub';
  readonly isCode?: boolean;
}

/** Outermost first. */
const LAYERS = [
  'change',
  'isHidden',
  'link',
  'isStruck',
  'isUnderlined',
  'isBold',
  'isItalic',
  'shift',
  'isCode',
  'isMarkup',
] as const;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;

function wrapped(layer: (typeof LAYERS)[number], run: Run, text: string, isInWord: boolean): string {
  switch (layer) {
    case 'change':
    case 'shift':
      return `<${run[layer] ?? ''}>${text}</${run[layer] ?? ''}>`;
    case 'isHidden':
      return `[hidden: ${text}]`;
    case 'link':
      return text === run.link ? text : `[${text}](${linkTarget(run.link ?? '')})`;
    case 'isStruck':
      return isInWord ? `<s>${text}</s>` : `~~${text}~~`;
    case 'isCode':
      return isInWord ? escapeInline(text) : text.replace(/.+/g, codeSpan);
    default:
      // Mere emphasis must not split a word for search. Markdown would often show its marks as they are, too.
      if (isInWord || !WORD_CHARACTER.test(text)) return text;
      if (layer === 'isUnderlined') return `<u>${text}</u>`;
      return layer === 'isBold' ? `**${text}**` : `*${text}*`;
  }
}

/** The runs as Markdown, with a line end for each break. */
export function inlineMarkdown(runs: readonly Run[], depth = 0): string {
  const layer = LAYERS[depth] ?? 'isMarkup';
  let markdown = '';
  for (let from = 0, to = 0; from < runs.length; from = to) {
    const first = runs[from] as Run;
    while (to < runs.length && (runs[to]?.[layer] || false) === (first[layer] || false)) to++;
    const group = runs.slice(from, to);
    const texts = group.map(({ text }) => text);
    if (layer === 'isMarkup') markdown += first.isMarkup ? texts.join(' ') : escapeInline(texts.join(''));
    else if (!first[layer]) markdown += inlineMarkdown(group, depth + 1);
    else {
      const inner = layer === 'isCode' ? texts.join('') : inlineMarkdown(group, depth + 1);
      const core = inner.trim();
      const before = inner.slice(0, inner.length - inner.trimStart().length);
      const after = inner.slice(before.length + core.length);
      const neighbours = (before ? '' : (runs[from - 1]?.text.at(-1) ?? '')) + (after ? '' : (runs[to]?.text[0] ?? ''));
      // A link after `!` would be a picture.
      if (layer === 'link' && !before && markdown.endsWith('!')) markdown = `${markdown.slice(0, -1)}\\!`;
      const followsMark = !before && /[*`~]$/.test(markdown);
      markdown +=
        before + (core && wrapped(layer, first, core, followsMark || WORD_CHARACTER.test(neighbours))) + after;
    }
  }
  return markdown;
}
