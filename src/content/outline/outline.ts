import type { Section, Syntax } from '../../base/jobs';
import { bodyStartOf } from '../plain-text';
import type { Heading } from './heading';
import { readHtml } from './html';
import { markdownHeadings } from './markdown';
import { openApiHeadings } from './openapi';
import { asciidocHeadings, rstHeadings } from './plain-formats';

const MOST_SECTIONS = 20_000;
const READERS: Readonly<Record<Syntax, (text: string) => Heading[]>> = {
  markdown: markdownHeadings,
  asciidoc: asciidocHeadings,
  rst: rstHeadings,
  html: (text) => readHtml(text).headings,
  openapi: openApiHeadings,
  table: () => [],
  plain: () => [],
};

/** The one outline of a text, by which it is cut into passages and into sections. */
export function headingsOf(text: string, syntax: Syntax): Heading[] {
  return READERS[syntax](text);
}

export function sectionsIn(text: string, syntax: Syntax): Section[] {
  const headings = headingsOf(text, syntax);
  const titleCounts = new Map<string, number>();
  for (const { title } of headings) titleCounts.set(title, (titleCounts.get(title) ?? 0) + 1);
  const nameCounts = new Map<string, number>();
  const open: { -readonly [Key in keyof Section]: Section[Key] }[] = [];
  const sections = headings.map(({ title, level, start }): Section => {
    for (let last; (last = open.at(-1)) && last.level >= level; open.pop()) last.end = start;
    const parent = open.at(-1);
    const path = parent && titleCounts.get(title) !== 1 ? `${parent.title} > ${title}` : title;
    const count = (nameCounts.get(path) ?? 0) + 1;
    nameCounts.set(path, count);
    const section = { title, level, start, name: count > 1 ? `${path} (${count})` : path, end: text.length };
    open.push(section);
    return section;
  });
  // A list of more is of no use to a person, and would hold up the editor.
  sections.splice(MOST_SECTIONS);
  const firstStart = headings[0]?.start ?? 0;
  if (!/[\p{L}\p{N}]/u.test(text.slice(bodyStartOf(text), firstStart))) return sections;
  const title = 'Before the first heading';
  return [{ title, name: title, level: 0, start: 0, end: firstStart }, ...sections];
}
