import type { Finding } from '../base/finding';
import type { Worksheet } from '../base/jobs';
import type { Annotations, ReadableText } from '../base/resource';
import type { Span } from '../base/span';

/** How text is best shown. `code` covers plain text and everything that is shown only as source, HTML too. */
export type TextFormat = 'code' | 'markdown' | 'json' | 'xml' | 'svg' | 'table' | 'directory' | 'notebook';

/** What the text form of a PDF has for a scan. */
export const EMPTY_PAGE = '(no text on this page)';

interface CheckedItem {
  readonly uri: string;
  /** The name under which it is listed, which may say more than its URI. */
  readonly listedName?: string | undefined;
  /** The type that the bytes were judged to have, without parameters. */
  readonly mimeType: string;
  /** In bytes, as the server sent them. */
  readonly size: number;
  readonly annotations?: Annotations;
  /** What was seen at once. Secrets and hidden characters come with the inspection. */
  readonly findings: readonly Finding[];
  /** How this differs from what the server sent, in the words of a label: "decoded as windows-1252". */
  readonly changes: readonly string[];
}

export interface TextItem extends CheckedItem {
  readonly kind: 'text';
  readonly text: string;
  readonly format: TextFormat;
  /** The name of a highlight.js language. Undefined for plain text. */
  readonly language?: string;
  /** The bytes that were sent, when they came as a blob. */
  readonly bytes?: Uint8Array;
  /** The one in which those bytes were read. */
  readonly decodedAs?: string;
  readonly readable?: ReadableText | undefined;
  /** In the text form of a PDF: where each page's text is. */
  readonly pages?: readonly Span[];
  /** In the text form of a workbook: where each sheet's CSV is. */
  readonly sheets?: readonly Worksheet[];
  /** In the text form of a document or a notebook: its pictures. The text links to the first as `embedded:1`. */
  readonly images?: readonly ContentItem[];
}

/** `binary` is all that may not be rendered, an oversized image included. `invalid` has no bytes to speak of. */
export interface BytesItem extends CheckedItem {
  readonly kind: 'image' | 'audio' | 'video' | 'pdf' | 'binary' | 'invalid';
  readonly bytes: Uint8Array;
  readonly dimensions?: { readonly width: number; readonly height: number };
  /** The encoding that the user chose, for the text that these bytes may hold packed. */
  readonly encoding?: string;
}

export type ContentItem = TextItem | BytesItem;

/** A skill's file that differs from its entry is shown to the user, and goes nowhere else. */
export function failedVerification({ findings }: ContentItem): Finding | undefined {
  return findings.find(({ code }) => code === 'digest-mismatch');
}

/** What the server says that an item is. */
export interface Claim {
  /** The declared type without parameters. Undefined where the server does not know it. */
  readonly type: string | undefined;
  /** Where that type was stated. */
  readonly stated: 'Listed' | 'Returned';
  readonly name: string;
}
