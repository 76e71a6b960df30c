import type { Finding } from '../model/finding';
import type { Annotations } from '../model/resource';

/** How text is best shown. `code` covers plain text and everything that is shown only as source, HTML too. */
export type TextFormat = 'code' | 'markdown' | 'json' | 'xml' | 'svg' | 'table' | 'directory';

interface CheckedItem {
  readonly uri: string;
  /** The type that the bytes were judged to have, without parameters. */
  readonly mimeType: string;
  /** In bytes, as the server sent them. */
  readonly size: number;
  readonly annotations?: Annotations;
  /** What was seen at once. Secrets and hidden characters come with the inspection. */
  readonly findings: readonly Finding[];
  /** The server sent it as base64 in the text field, and the user had it decoded. */
  readonly wasBase64?: boolean;
}

export interface TextItem extends CheckedItem {
  readonly kind: 'text';
  readonly text: string;
  readonly format: TextFormat;
  /** The name of a highlight.js language. Undefined for plain text. */
  readonly language?: string;
  /** The bytes that were sent, when they came as a blob. */
  readonly bytes?: Uint8Array;
}

/** `binary` is all that may not be rendered, an oversized image included. `invalid` has no bytes to speak of. */
export interface BytesItem extends CheckedItem {
  readonly kind: 'image' | 'audio' | 'video' | 'pdf' | 'binary' | 'invalid';
  readonly bytes: Uint8Array;
  readonly dimensions?: { readonly width: number; readonly height: number };
}

export type ContentItem = TextItem | BytesItem;

/** What the server says that an item is. */
export interface Claim {
  /** The declared type without parameters. Undefined where the server does not know it. */
  readonly type: string | undefined;
  /** Where that type was stated. */
  readonly stated: 'Listed' | 'Returned';
  readonly name: string;
}
