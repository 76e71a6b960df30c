const FENCE = /^(\s*)(`{3,}(?!.*`)|~{3,})\s*([\w+#-]*)/;
/** Longer than any run of backticks that is let through. */
const OWN_FENCE = '`'.repeat(12);
const CITATION = /\[(\d{1,4}(?:\s*[,;]\s*\d{1,4})*)\]/g;

/** Without an inline link, a definition or a tag there can be no image and no command. Addresses stay readable. */
function inertProse(line: string): string {
  return line
    .replace(/\](?=[(:])/g, '] ')
    .replace(/<(?=[a-z][a-z\d+.-]*:|\w+[\s/][^>]*=)/gi, '< ')
    .replace(/^([\s>*+\d.)-]*)</, '$1\\<');
}

/**
 * A model's answer as Markdown that loads nothing and links to no command, line by line as it arrives. Code must stay
 * as it is, so each block gets a fence at the margin, on which every renderer agrees.
 */
export class AnswerText {
  /** The numbers that it cites. */
  readonly cited = new Set<number>();
  #pending = '';
  #fence: { readonly marks: string; readonly indent: number } | undefined;

  /** What can be shown now that this piece has come. */
  take(piece: string): string {
    const lines = (this.#pending + piece).split(/\r\n|\r(?!$)|\n/);
    this.#pending = lines.pop() ?? '';
    return lines.map((line) => `${this.#shown(line)}\n`).join('');
  }

  end(): string {
    const last = this.take('\n');
    return this.#fence ? `${last}${OWN_FENCE}\n` : last;
  }

  #shown(line: string): string {
    const [, indent = '', marks, language = ''] = FENCE.exec(line) ?? [];
    const open = this.#fence;
    if (open) {
      if (marks?.startsWith(open.marks) && line.trim() === marks) {
        this.#fence = undefined;
        return OWN_FENCE;
      }
      return line.slice(Math.min(open.indent, line.search(/\S|$/))).replace(/`{11}(?=`)/g, '$& ');
    }
    if (marks) {
      this.#fence = { marks, indent: indent.length };
      // The editor draws some languages instead of showing them.
      return `\n${OWN_FENCE}${/mermaid/i.test(language) ? '' : language}`;
    }
    for (const [, numbers = ''] of line.replace(/`[^`]*`/g, '').matchAll(CITATION)) {
      for (const number of numbers.split(/[,;]/)) this.cited.add(Number(number));
    }
    return inertProse(line);
  }
}

/** For an earlier answer, whose numbers were those of other sources. */
export function withoutCitations(answer: string): string {
  return answer.replace(new RegExp(`(?<![\\w\`])${CITATION.source}`, 'g'), '');
}
