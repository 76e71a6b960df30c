import * as z from 'zod';
import type { BytesItem, TextItem } from '../content/item';
import type { Matches } from '../base/jobs';
import type { Span } from '../base/span';

// The host owns the bytes. This is how the page asks for the part that it shows.

/** What the page needs to choose a viewer for an item. `length` is in UTF-16 code units for text, else in bytes. */
export type Body = {
  readonly mimeType: string;
  readonly length: number;
  /** It has a text form other than itself. */
  readonly isConverted: boolean;
  /** It came as bytes that are, or may be, text. */
  readonly canChooseEncoding: boolean;
  /** Of a workbook's sheet: the first and last number of each run of empty rows that is given as one row. */
  readonly emptyRows?: readonly (readonly [number, number])[];
} & (Pick<TextItem, 'kind' | 'format' | 'language' | 'pages' | 'sheets'> | Pick<BytesItem, 'kind'>);

/** Whole lines or table rows, unless a line is longer than a block. Offsets count from the start of the item. */
export interface Block {
  readonly start: number;
  readonly text: string;
  /** How many lines or rows end before it. */
  readonly row: number;
  /** It starts in the middle of a line. */
  readonly continues: boolean;
  /** The characters that are drawn by name. */
  readonly hidden: readonly Span[];
}

/** Travels with a screen, so that the first paint needs no request. */
export interface Opening {
  readonly bodies: readonly Body[];
  /** The first blocks of lines of the first item. */
  readonly blocks: readonly Block[];
}

export interface Answers {
  body: Body;
  block: Block;
  blockAt: number;
  lineStart: number;
  text: string;
  bytes: Uint8Array<ArrayBuffer>;
  matches: Matches;
}

const index = z.int().nonnegative();
/** Asks for the rows of a table, not for lines. */
const separator = z.enum([',', ';', '\t', '|']).optional();

const query = z.discriminatedUnion('ask', [
  z.object({ ask: z.literal('body') }),
  z.object({ ask: z.literal('block'), index, separator }),
  z.object({ ask: z.literal('blockAt'), offset: index, separator }),
  z.object({ ask: z.literal('lineStart'), line: index }),
  z.object({ ask: z.literal('text') }),
  z.object({ ask: z.literal('bytes'), start: index, end: index }),
  /** In the item's text, or in the `text` that the page draws of it. Only the host can stop an expression that never ends. */
  z.object({
    ask: z.literal('matches'),
    pattern: z.object({ source: z.string().min(1), isRegExp: z.boolean(), matchCase: z.boolean() }),
    near: index,
    text: z.string().optional(),
    separator,
  }),
]);
export type Query = z.infer<typeof query>;

/** In place of the item as it was sent: its text form, a sheet or an image of that, or a picture that it links to. */
const derived = z.discriminatedUnion('type', [
  z.object({ type: z.literal('form') }),
  z.object({ type: z.enum(['sheet', 'image']), index }),
  z.object({ type: z.literal('picture'), href: z.string() }),
]);
export type Derived = z.infer<typeof derived>;

export const pageRequest = z.object({
  type: z.literal('request'),
  id: z.string(),
  version: index,
  item: index,
  derived: derived.optional(),
  query,
});
export type PageRequest = z.infer<typeof pageRequest>;

export type Reply = { readonly type: 'reply'; readonly id: string } & (
  { readonly answer: Answers[keyof Answers] } | { readonly error: string } | { readonly outdated: true }
);
