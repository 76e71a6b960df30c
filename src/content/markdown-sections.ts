import MarkdownIt from 'markdown-it';
import type { Section } from '../base/jobs';
import { bodyStartOf, plainHeading } from './plain-text';

const MOST_SECTIONS = 2000;

/** With HTML on, a `#` line inside a comment or a tag is no heading. */
const parser = new MarkdownIt({ html: true }).disable('inline');

type Heading = Pick<Section, 'title' | 'level' | 'start'>;

function headingsIn(text: string, bodyStart: number): Heading[] {
  const body = text.slice(bodyStart);
  const lineStarts = [0, ...Array.from(body.matchAll(/\r\n?|\n/g), (match) => match.index + match[0].length)];
  const tokens = parser.parse(body, {});
  return tokens.flatMap(({ type, level: nesting, map, tag }, index) => {
    if (type !== 'heading_open' || nesting > 0 || !map) return [];
    const title = plainHeading(tokens[index + 1]?.content ?? '');
    return { title, level: Number(tag.slice(1)), start: bodyStart + (lineStarts[map[0]] ?? 0) };
  });
}

export function markdownSections(text: string): Section[] {
  const bodyStart = bodyStartOf(text);
  const headings = headingsIn(text, bodyStart);
  const names = new Set<string>();
  const sections = headings.slice(0, MOST_SECTIONS).map((heading, index): Section => {
    const { title, level } = heading;
    const parent = headings.findLast((other, at) => at < index && other.level < level);
    const isRepeated = headings.some((other) => other !== heading && other.title === title);
    const path = isRepeated && parent ? `${parent.title} > ${title}` : title;
    let name = path;
    for (let count = 2; names.has(name); count++) name = `${path} (${count})`;
    names.add(name);
    const next = headings.find((other, at) => at > index && other.level <= level);
    return { ...heading, name, end: next?.start ?? text.length };
  });
  const firstStart = headings[0]?.start ?? 0;
  if (text.slice(bodyStart, firstStart).trim() === '') return sections;
  const title = 'Before the first heading';
  return [{ title, name: title, level: 0, start: 0, end: firstStart }, ...sections];
}
