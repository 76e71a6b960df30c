import { counted } from '../base/wording';
import { maskedStart } from './mask';

export interface JsonLimits {
  readonly textLength: number;
  /** Of an array or an object. */
  readonly members: number;
  /** Of the result. */
  readonly length: number;
}

const USUAL: JsonLimits = { textLength: 500, members: 20, length: 8000 };
const DEEPEST = 12;

/** A value from a server as indented JSON, with its secrets masked and whatever is long cut short. */
export function shortJson(value: unknown, known: readonly string[] = [], limits = USUAL): string {
  const { textLength, members, length } = limits;
  let room = length;
  const shortened = (part: unknown, depth: number): unknown => {
    room -= typeof part === 'string' ? Math.min(part.length, textLength) : 1;
    if (typeof part === 'string' && part.length > textLength) {
      return `${maskedStart(part, textLength, known)} (${counted(part.length, 'character')})`;
    }
    if (typeof part !== 'object' || part === null) return part;
    if (depth === DEEPEST || room < 0) return '…';
    if (Array.isArray(part)) {
      const kept = part.slice(0, members).map((member) => shortened(member, depth + 1));
      return part.length > members ? [...kept, `… ${counted(part.length - members, 'more', 'more')}`] : kept;
    }
    const fields = Object.entries(part);
    const kept = fields.slice(0, members).map(([name, member]) => [name, shortened(member, depth + 1)]);
    if (fields.length > members) kept.push(['…', counted(fields.length - members, 'more', 'more')]);
    return Object.fromEntries(kept);
  };
  return maskedStart(JSON.stringify(shortened(value ?? null, 0), undefined, 2), length, known);
}
