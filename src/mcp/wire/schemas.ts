import * as z from 'zod';
import { Failure } from '../../base/failure';
import { maskedStart } from '../../secrets/mask';

/** An optional field that costs nothing when it is null or malformed. */
export function hint<Schema extends z.ZodType>(schema: Schema): z.ZodCatch<z.ZodOptional<Schema>> {
  return schema.optional().catch(undefined);
}

/** No sound array of hints, or object of fields, has more members. Checking millions would hold up the editor. */
export const MAX_SIFTED = 1000;

/** An array that keeps its sound members. */
export function sifted<T>(schema: z.ZodType<T>): z.ZodType<T[]> {
  return z
    .custom<unknown[]>(Array.isArray)
    .transform((values) => values.slice(0, MAX_SIFTED))
    .pipe(z.array(hint(schema)))
    .transform((values) => values.filter((value) => value !== undefined));
}

/**
 * An object with its first fields, whatever they hold. Compiled, because zod's own way to run a transform keeps the
 * input until a full collection, and this one sees every body.
 */
export const jsonObject = z.compile(
  z
    .custom<Record<string, unknown>>((value) => typeof value === 'object' && value !== null && !Array.isArray(value))
    .transform((fields): Record<string, unknown> => {
      const names = Object.keys(fields).slice(0, MAX_SIFTED);
      return Object.fromEntries(names.map((name) => [name, fields[name]]));
    }),
);

export const label = hint(z.string().transform((text) => (/\S/.test(text) ? text : undefined)));
export const flag = hint(z.boolean());
export const meta = z.unknown().optional();
export const ttlMs = hint(z.number().transform((ms) => Math.max(0, ms)));
export const icons = hint(sifted(z.object({ src: z.string(), theme: hint(z.enum(['light', 'dark'])) })));

const timestamp = z
  .string()
  // Date.parse alone finds a date in nearly any text with a digit.
  .regex(/^\d{4}-\d\d-\d\d/)
  .transform(Date.parse)
  .pipe(z.number());

export const annotations = hint(
  z.object({
    audience: hint(sifted(z.enum(['user', 'assistant']))),
    priority: hint(z.number().min(0).max(1)),
    lastModified: hint(timestamp),
  }),
);

/** Fails only where nothing of a result can be used. Names the field, never its value. */
export function parseResult<T>(schema: z.ZodType<T>, result: unknown): T {
  const parsed = schema.safeParse(result);
  if (parsed.success) return parsed.data;
  const field = excerpt(parsed.error.issues[0]?.path.join('.') ?? '', 80);
  throw new Failure('upstream', `The server's reply has no valid "${field}". Report this to its authors.`);
}

/** A server's words, on one line and short enough for a message. */
export function excerpt(text: string, length = 500): string {
  return maskedStart(text, length).replace(/\s+/g, ' ').trim();
}
