import { createScanner } from 'jsonc-parser';
import { oneLine } from '../../base/escape';
import { endOfLine, type Heading } from './heading';

const YAML_KEY = /^\ufeff?(?<indent> *)(?:"(?<double>[^"\n]*)"|'(?<single>[^'\n]*)'|(?<plain>[^\s#'"-].*?)):(?=\s)/gm;
const METHOD = /^(?:get|put|post|delete|options|head|patch|trace|query)$/;
const DEEPEST = 3;
const LONGEST_TITLE = 200;

/** A key, after those of the objects that hold it. */
interface Key {
  readonly path: readonly string[];
  readonly start: number;
  readonly end: number;
}

function* yamlKeys(text: string): Generator<Key> {
  const open: { indent: number; name: string }[] = [];
  for (const { index: start, groups: { indent = '', double, single, plain } = {} } of text.matchAll(YAML_KEY)) {
    while ((open.at(-1)?.indent ?? -1) >= indent.length) open.pop();
    if (open.length === DEEPEST) continue;
    open.push({ indent: indent.length, name: double ?? single ?? plain ?? '' });
    yield { path: open.map(({ name }) => name), start, end: endOfLine(text, start) };
  }
}

function* jsonKeys(text: string): Generator<Key> {
  const scanner = createScanner(text, true);
  const path: string[] = [];
  let last = { name: '', start: 0 };
  let taken = 0;
  for (let depth = 0; scanner.getPosition() < text.length;) {
    scanner.scan();
    const at = scanner.getTokenOffset();
    const mark = text.charAt(at);
    if (mark === '{' || mark === '[') depth++;
    else if (mark === '}' || mark === ']') depth--;
    else if (mark === '"') last = { name: scanner.getTokenValue(), start: at };
    else if (mark === ':' && last.start > taken && depth > 0 && depth <= DEEPEST) {
      taken = last.start;
      path.splice(depth - 1, DEEPEST, last.name);
      const indent = /\n([ \t]*)$/.exec(text.slice(Math.max(0, last.start - 40), last.start))?.[1];
      const end = indent === undefined ? at + 1 : endOfLine(text, at);
      yield { path: [...path], start: last.start - (indent?.length ?? 0), end };
    }
  }
}

function titleOf([top, second = '', third = '']: readonly string[], level: number): string | undefined {
  const hasOperations = top === 'paths' || top === 'webhooks';
  if (level === 1) return top;
  if (level === 2) return hasOperations || top === 'components' || top === 'definitions' ? second : undefined;
  if (hasOperations) return METHOD.test(third) ? `${third.toUpperCase()} ${second}` : undefined;
  return top === 'components' ? third : undefined;
}

/** The top fields, each path and operation, and each component, in YAML or JSON. */
export function openApiHeadings(text: string): Heading[] {
  return [...(/^\s*\{/.test(text) ? jsonKeys(text) : yamlKeys(text))].flatMap(({ path, start, end }) => {
    const title = titleOf(path, path.length);
    return title === undefined ? [] : { title: oneLine(title, LONGEST_TITLE), level: path.length, start, end };
  });
}
