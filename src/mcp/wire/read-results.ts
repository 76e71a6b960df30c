import * as z from 'zod';
import type { CallReply, QuestionsReply, ReadReply } from '../../base/connection';
import { Failure } from '../../base/failure';
import type { Finding } from '../../base/finding';
import { LIMITS } from '../../base/limits';
import type { RawItem } from '../../base/resource';
import type { ToolBlock } from '../../base/tool';
import { formatNumber } from '../../base/wording';
import { annotations, excerpt, hint, jsonObject, label, meta, parseResult, ttlMs } from './schemas';
import { parseQuestion, withinQuestionLimit } from './questions';

/** A malformed item becomes an empty one. Validation then reports it, and keeps the other items. */
const item = z.compile(
  z
    .object({ uri: label, mimeType: label, annotations, _meta: meta, text: hint(z.string()), blob: hint(z.string()) })
    .catch({}),
);
const list = z.custom<unknown[]>(Array.isArray);
const readResult = z.compile(z.object({ contents: z.union([list, jsonObject]).nullable() }));
const toolResult = z.object({ contents: z.null().optional(), content: list, isError: hint(z.boolean()) });
const callResult = z.compile(z.object({ content: list.nullish(), isError: hint(z.boolean()) }));
const toolBlock = z.compile(hint(jsonObject));
const link = z.object({ uri: z.string(), name: label, title: label, description: label });
const inputRequired = z.object({
  inputRequests: jsonObject
    .catch({})
    .pipe(z.record(z.string(), z.object({ method: z.string(), params: z.unknown().optional() }))),
  requestState: hint(z.string()),
});
const pagesToVisit = z.object({ elicitations: z.array(z.unknown()).min(1) });

export function parseContents(result: Readonly<Record<string, unknown>>): ReadReply {
  return { type: 'contents', items: itemsOf(result), ttlMs: ttlMs.parse(result.ttlMs) };
}

export function parseCallResult(result: Readonly<Record<string, unknown>>): CallReply {
  const { content, isError = false } = parseResult(callResult, result);
  const blocks = withinLimit(content ?? []).map(parseToolBlock);
  return { type: 'result', blocks, structured: result.structuredContent, isError };
}

function itemsOf(result: Readonly<Record<string, unknown>>): RawItem[] {
  const tool = 'content' in result && toolResult.safeParse(result).data;
  if (tool) {
    const items = withinLimit(tool.content).map(parseToolBlock);
    if (tool.isError) throw new Failure('upstream', `The server says: ${excerpt(items[0]?.text ?? 'no reason given')}`);
    return withFinding(items, 'The server answered as a tool does, with "content" in place of "contents".');
  }
  const contents = parseResult(readResult, result).contents ?? [];
  if (Array.isArray(contents)) return withinLimit(contents).map((value) => item.parse(value));
  return withFinding([item.parse(contents)], 'The server sent "contents" as one object, where MCP has a list.');
}

function withinLimit(items: readonly unknown[]): readonly unknown[] {
  if (items.length <= LIMITS.itemsPerRead) return items;
  const sent = formatNumber(items.length);
  const limit = formatNumber(LIMITS.itemsPerRead);
  throw new Failure('too-large', `The server sent ${sent} items; the limit for one read is ${limit}. Read a part.`);
}

/** An image or a sound has its base64 in `data`, and an embedded resource is an item already. */
function parseToolBlock(value: unknown): ToolBlock {
  const block = toolBlock.parse(value) ?? {};
  const linked = block.type === 'resource_link' && link.safeParse(block).data;
  if (linked) return { ...item.parse(block), link: { ...linked, name: linked.title ?? linked.name } };
  return item.parse({ blob: block.data, ...block, ...toolBlock.parse(block.resource) });
}

function withFinding(items: readonly RawItem[], message: string): RawItem[] {
  const findings: Finding[] = [{ code: 'nonstandard-reply', message }];
  return items.map((each) => ({ ...each, findings }));
}

/** The data of the error with which revision 2025-11-25 sends the user to a web page first. */
export function parsePagesToVisit(data: unknown): QuestionsReply {
  const questions = withinQuestionLimit(parseResult(pagesToVisit, data).elicitations).map(
    (params, index) => [String(index), parseQuestion(params)] as const,
  );
  return { type: 'questions', questions: Object.fromEntries(questions), state: undefined };
}

export function parseInputRequired(result: unknown): QuestionsReply {
  const { inputRequests, requestState } = parseResult(inputRequired, result);
  if (Object.keys(inputRequests).length === 0 && requestState === undefined) {
    throw new Failure('upstream', 'The server wants input, but sent neither a question nor a "requestState".');
  }
  const questions = withinQuestionLimit(Object.entries(inputRequests)).map(([key, { method, params }]) => {
    if (method === 'elicitation/create') return [key, parseQuestion(params)] as const;
    throw new Failure('upstream', `The server asks for "${excerpt(method, 80)}", which this extension does not offer.`);
  });
  return { type: 'questions', questions: Object.fromEntries(questions), state: requestState };
}
