import type * as z from 'zod';
import { Failure } from '../../core/model/failure';

/** Fails only where nothing of a result can be used. Names the field, never its value. */
export function parseResult<T>(schema: z.ZodType<T>, result: unknown): T {
  const parsed = schema.safeParse(result);
  if (parsed.success) return parsed.data;
  const field = excerpt(parsed.error.issues[0]?.path.join('.') ?? '', 80);
  throw new Failure('upstream', `The server's reply has no valid "${field}". Report this to its authors.`);
}

/** A server's words, on one line and short enough for a message. */
export function excerpt(text: string, length = 500): string {
  const start = text.slice(0, length).replace(/\s+/g, ' ').trim();
  return text.length > length ? `${start}…` : start;
}
