import type { Span } from '../model/span';

/** From a heading to the next one of its level or a higher one. Level zero is what comes before the first. */
export interface Section extends Span {
  readonly title: string;
  readonly level: number;
}

const MOST_SECTIONS = 2000;
const FRONT_MATTER = /^\ufeff?---\r?\n[^]{0,20000}?\n---\r?\n/;
/** A fence, a `#` heading, or a line of text with `===` or `---` under it. */
const LANDMARK =
  /^\ufeff? {0,3}(?:(`{3,}|~{3,})(.*)|(#{1,6})(?:[ \t]+(.*))?|([^\s|>*+-].{0,200})\r?\n {0,3}(=+|-{2,})[ \t]*)$/gm;

export function markdownSections(text: string): Section[] {
  const headings: Omit<Section, 'end'>[] = [];
  const landmarks = new RegExp(LANDMARK);
  const bodyStart = (landmarks.lastIndex = FRONT_MATTER.exec(text)?.[0].length ?? 0);
  let openFence: string | undefined;
  for (let found; headings.length < MOST_SECTIONS && (found = landmarks.exec(text));) {
    const [, fence, info = '', hashes, title = '', underlined, underline] = found;
    if (openFence) {
      if (fence?.startsWith(openFence) && info.trim() === '') openFence = undefined;
    } else if (fence) {
      if (!info.includes('`')) openFence = fence;
    } else {
      const level = hashes?.length ?? (underline?.startsWith('=') ? 1 : 2);
      headings.push({
        start: found.index,
        level,
        title: (underlined ?? title)
          .slice(0, 200)
          .replace(/\s#+\s*$/, '')
          .trim(),
      });
    }
  }
  const sections = headings.map((heading, index): Section => {
    const next = headings.find(({ level }, other) => other > index && level <= heading.level);
    return { ...heading, end: next?.start ?? text.length };
  });
  const firstStart = headings[0]?.start ?? 0;
  const hasPreamble = text.slice(bodyStart, firstStart).trim() !== '';
  return hasPreamble
    ? [{ title: 'Before the first heading', level: 0, start: 0, end: firstStart }, ...sections]
    : sections;
}
