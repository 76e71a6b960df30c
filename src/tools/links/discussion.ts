import { markdownBlock, markdownText } from '../../base/escape';
import { isFailure } from '../../base/failure';
import type { ResourceEntry } from '../../base/resource';
import { formatNumber } from '../../base/wording';
import type { LinkContent } from './link';

export const PAGE_SIZE = 100;
const MOST_PAGES = 20;

export interface Comment {
  readonly author: string | undefined;
  readonly time: string;
  readonly body: string;
  /** `approved`, `on app.js:12` */
  readonly notes?: readonly (string | false | undefined)[];
}

/** An issue, a change or a page. It has no time of the last update, so that two versions differ only in what was said. */
interface Discussion {
  readonly title: string;
  readonly facts: Readonly<Record<string, string | undefined | readonly (string | undefined)[]>>;
  readonly body: string;
  /** Each is a comment and its replies. */
  readonly threads: readonly (readonly Comment[])[];
  readonly diff?: string | undefined;
  readonly related?: readonly ResourceEntry[];
  readonly gaps: Gaps;
}

/** What the text of a discussion lacks, in sentences. */
export class Gaps {
  readonly sentences: string[] = [];

  /** A part that fails is named, and does not cost the others. */
  async orNone<T>(part: string, work: Promise<T>): Promise<T | undefined> {
    try {
      return await work;
    } catch (error) {
      if (!isFailure(error) || error.kind === 'cancelled') throw error;
      this.sentences.push(`The ${part} could not be read. ${error.message}`);
      return undefined;
    }
  }

  async pages<T>(part: string, pageAt: (page: number) => Promise<{ items: T[]; hasMore: boolean }>): Promise<T[]> {
    const all: T[] = [];
    for (let number = 1; number <= MOST_PAGES; number++) {
      const page = await this.orNone(all.length > 0 ? `later ${part}` : part, pageAt(number));
      all.push(...(page?.items ?? []));
      if (!page?.hasMore) return all;
    }
    this.sentences.push(`The ${part} are cut after the first ${formatNumber(all.length)}.`);
    return all;
  }
}

/** As it was written, except that a code block which was left open is closed. */
function written(body: string): string {
  const text = body.replaceAll('\r\n', '\n').trimEnd();
  let open: string | undefined;
  for (const [, fence = '', rest = ''] of text.matchAll(/^ {0,3}(`{3,}|~{3,})(.*)/gm)) {
    if (open === undefined) open = fence.startsWith('`') && rest.includes('`') ? undefined : fence;
    else if (fence.startsWith(open) && rest.trim() === '') open = undefined;
  }
  return open ? `${text}\n${open}` : text;
}

export function shortTime(time: string): string {
  return time.replace(/T(\d\d:\d\d):[\d.]+Z$/, ' $1Z');
}

function commentBlocks({ author = 'unknown', time, body, notes = [] }: Comment, index: number): string[] {
  const heading = [author, shortTime(time), ...notes].filter(Boolean).join(', ');
  return [`${index === 0 ? '###' : '#### Reply by'} ${markdownText(heading)}`, written(body)];
}

export function contentOf({ title, facts, body, threads, diff, related, gaps }: Discussion): LinkContent {
  const factLines = Object.entries(facts).flatMap(([name, value]) => {
    const words = [value].flat().filter(Boolean).join(', ');
    return words ? `- ${name}: ${markdownText(words)}` : [];
  });
  const comments = threads.flatMap((thread) => thread.flatMap(commentBlocks));
  const blocks = [
    `# ${markdownText(title)}`,
    factLines.join('\n'),
    ...gaps.sentences.toSorted().map((sentence) => `**Incomplete:** ${markdownText(sentence)}`),
    written(body),
    comments.length > 0 && '## Comments',
    ...comments,
    diff && `## Difference\n\n${markdownBlock(diff.replace(/\n$/, ''), 'diff')}`,
  ];
  const text = `${blocks.filter(Boolean).join('\n\n')}\n`;
  return { item: { text, mimeType: 'text/markdown' }, name: title, related };
}
