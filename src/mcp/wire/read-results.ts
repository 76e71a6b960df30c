import * as z from 'zod';
import type { ReadReply } from '../../core/model/connection';
import { Failure } from '../../core/model/failure';
import { LIMITS } from '../../core/model/limits';
import { formatNumber } from '../../core/model/wording';
import { annotations, excerpt, hint, label, parseResult, ttlMs } from './schemas';
import { parseQuestion } from './questions';

/** Whatever is no item at all becomes an empty one, which core reports without losing its neighbours. */
const item = z
  .object({ uri: label, mimeType: label, annotations, text: hint(z.string()), blob: hint(z.string()) })
  .catch({});
const contents = z.object({ contents: z.custom<unknown[]>(Array.isArray).nullable(), ttlMs });
const inputRequired = z.object({
  inputRequests: z.record(z.string(), z.object({ method: z.string(), params: z.unknown().optional() })),
  requestState: hint(z.string()),
});
const pagesToVisit = z.object({ elicitations: z.array(z.unknown()).min(1) });

export function parseReadReply(result: Readonly<Record<string, unknown>>): ReadReply {
  if (result.resultType === 'input_required') return parseInputRequired(result);
  const reply = parseResult(contents, result);
  const items = reply.contents ?? [];
  if (items.length > LIMITS.itemsPerRead) {
    const sent = formatNumber(items.length);
    const limit = formatNumber(LIMITS.itemsPerRead);
    throw new Failure('too-large', `The server sent ${sent} items; the limit for one read is ${limit}. Read a part.`);
  }
  return { type: 'contents', items: items.map((value) => item.parse(value)), ttlMs: reply.ttlMs ?? 0 };
}

/** The data of the error with which revision 2025-11-25 sends the user to a web page first. */
export function parsePagesToVisit(data: unknown): ReadReply {
  const questions = parseResult(pagesToVisit, data).elicitations.map(
    (params, index) => [String(index), parseQuestion(params)] as const,
  );
  return { type: 'questions', questions: Object.fromEntries(questions), state: undefined };
}

function parseInputRequired(result: unknown): ReadReply {
  const { inputRequests, requestState } = parseResult(inputRequired, result);
  const questions = Object.entries(inputRequests).map(([key, { method, params }]) => {
    if (method === 'elicitation/create') return [key, parseQuestion(params)] as const;
    throw new Failure('upstream', `The server asks for "${excerpt(method, 80)}", which this extension does not offer.`);
  });
  return { type: 'questions', questions: Object.fromEntries(questions), state: requestState };
}
