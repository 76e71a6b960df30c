import { exactJson, longNumberIn, parseExactJson, parseJson } from '../base/exact-json';
import type { ToolBlock, ToolResult } from '../base/tool';

// A result has two parts, its blocks and its `structuredContent`. Each may hold what the other lacks.

/** A longer text of JSON is not parsed. */
export const PARSED_LENGTH = 1 << 20;
/** MongoDB's server wraps data in a warning whose tags are new in each call. An attachment's label gives that warning. */
const WRAPPED = /\n<(untrusted-[a-z-]+-[\da-f-]{36})>\n/;
/** What data that holds the blocks once more says of each. */
const BLOCK_TYPES = ['text', 'image', 'audio', 'resource', 'resource_link'];

/** A value with no parts, and the name of the nearest field that it is in. */
type Leaf = readonly [name: string, value: string];

/** The object or the list that a text spells, if it does. */
export function dataIn(text: string): object | undefined {
  const value = parseJson(text, parseExactJson);
  return typeof value === 'object' && value !== null && !longNumberIn(value) ? value : undefined;
}

function leavesOf(data: unknown): Leaf[] {
  const leaves: Leaf[] = [];
  const waiting: (readonly [string, unknown])[] = [['', data]];
  for (const [name, value] of waiting) {
    const parts = typeof value === 'object' && value !== null && !longNumberIn(value) ? Object.entries(value) : [];
    for (const [key, part] of parts) waiting.push([Array.isArray(value) ? name : key, part]);
    if (parts.length === 0) leaves.push([name, typeof value === 'string' ? value : exactJson(value)]);
  }
  return leaves;
}

/** A value without a name stands for itself under any. */
function includesAll(whole: readonly Leaf[], part: readonly Leaf[]): boolean {
  const namesByValue = new Map<string, Set<string>>();
  for (const [name, value] of whole) namesByValue.set(value, (namesByValue.get(value) ?? new Set<string>()).add(name));
  return part.every(([name, value]) => {
    const names = namesByValue.get(value);
    return names !== undefined && (name === '' || names.has(name) || names.has(''));
  });
}

function unwrapped(block: ToolBlock): ToolBlock {
  const { text = '' } = block;
  const opening = text.startsWith('The following section') ? WRAPPED.exec(text) : null;
  const end = opening ? text.lastIndexOf(`\n</${opening[1]}>\n`) : -1;
  return opening && end > opening.index
    ? { ...block, text: text.slice(opening.index + opening[0].length, end) }
    : block;
}

/** The blocks, and the structured data as one more, without whichever only repeats the other. */
export function distinctParts(result: ToolResult): { blocks: readonly ToolBlock[]; data?: ToolBlock } {
  const blocks = result.blocks.map(unwrapped);
  const structured = result.structured ?? undefined;
  // The specification asks that a text repeat the data, so a long one is taken to.
  const isLongJson = ({ text = '' }: ToolBlock): boolean => text.length > PARSED_LENGTH && /^\s*[[{]/.test(text);
  if (structured === undefined || blocks.some(isLongJson)) return { blocks };

  const ownLeaves = leavesOf(structured);
  const leavesInJson = blocks.map(({ text = '' }) => {
    const data = dataIn(text);
    return data && leavesOf(data);
  });
  const jsonLeaves = leavesInJson.flatMap((leaves) => leaves ?? []);
  const wholeValues = blocks.flatMap(({ text, blob, uri, mimeType, link }) => [text, blob, uri, mimeType, link?.name]);
  const said = [
    ...wholeValues.flatMap((value): Leaf[] => (value === undefined ? [] : [['', value]])),
    ...BLOCK_TYPES.map((type): Leaf => ['type', type]),
    ...jsonLeaves,
  ];
  if (blocks.length > 0 && includesAll(said, ownLeaves)) return { blocks };

  const isJsonRepeated = includesAll(ownLeaves, jsonLeaves);
  // The data names no audience, and may hold what a block keeps for the user.
  const forUser = blocks.find(({ annotations }) => annotations?.audience?.includes('assistant') === false);
  return {
    blocks: blocks.filter(({ uri }, index) => !isJsonRepeated || !leavesInJson[index] || uri !== undefined),
    data: { text: exactJson(structured, 2), mimeType: 'application/json', annotations: forUser?.annotations },
  };
}
