import * as z from 'zod';
import type { ReadRequest } from '../../../base/connection';

/** A partition can be read, and is not listed. The tables in which a virtual one keeps its data count as such. */
export const tableKind = z.enum(['table', 'view', 'partition']);
export const tableName = z.tuple([z.string(), z.string()]);

export interface Table {
  readonly schema: string;
  readonly name: string;
  readonly kind: z.infer<typeof tableKind>;
}

export interface Definition {
  readonly table: Table;
  readonly text: string;
  /** Its neighbours by foreign key, in both directions. */
  readonly neighbours: readonly z.infer<typeof tableName>[];
  /** Its name as the database quotes it, where SQL may be run. */
  readonly quoted?: string;
}

/** One of DBHub's sources. */
export interface Database {
  readonly tool: string;
  /** Fails after the last page where it may have left some out. */
  tables(signal: AbortSignal): AsyncIterable<readonly Table[]>;
  definition(schema: string, name: string, request: ReadRequest): Promise<Definition | undefined>;
}

export function answerOf<T>(data: z.ZodType<T>): z.ZodType<T> {
  return z.object({ data }).transform((answer) => answer.data);
}

/** A line break in the text would end the comment. */
export function sqlComment(text: string, indent = ''): string {
  return text.replace(/^/gm, `${indent}-- `).replace(/\r\n?/g, '\n');
}
