import { crc32, deflateSync } from 'node:zlib';
import type { BytesItem, ContentItem, TextItem } from '../../../../src/content/item';
import type { Heading, Screen } from '../../../../src/preview/page-messages';

export type ContentScreen = Extract<Screen, { type: 'content' }>;

export const HEADING: Heading = { title: 'Deploy runbook', server: 'wiki', uri: 'docs://runbooks/deploy' };

export function textItem(text: string, details: Partial<TextItem> = {}): TextItem {
  const size = Buffer.byteLength(text);
  return {
    kind: 'text',
    format: 'code',
    uri: HEADING.uri,
    mimeType: 'text/plain',
    size,
    findings: [],
    changes: [],
    text,
    ...details,
  };
}

export function bytesItem(kind: BytesItem['kind'], mimeType: string, bytes: Uint8Array): BytesItem {
  return { kind, uri: HEADING.uri, mimeType, size: bytes.length, findings: [], changes: [], bytes };
}

export function contentScreen(items: readonly ContentItem[]): ContentScreen {
  return {
    type: 'content',
    heading: HEADING,
    visit: '',
    readAt: Date.now(),
    fromWeb: false,
    items: items.map(({ uri, mimeType, size, annotations, changes }, index) => {
      const isChild = uri !== HEADING.uri;
      return {
        uri,
        mimeType,
        size,
        annotations,
        changes,
        isChild,
        label: isChild ? uri.slice(HEADING.uri.length + 1) : `Item ${index + 1}`,
      };
    }),
    status: {
      live: 'live',
      changed: false,
      refreshing: false,
      canCompare: false,
      canEditValues: false,
      canAttach: true,
      kept: false,
      findings: [],
      items: items.map(({ findings, size }) => ({ findings, tokens: Math.ceil(size / 4) })),
    },
  };
}

export function lines(count: number, line: (number: number) => string): string {
  return Array.from({ length: count }, (_, index) => `${line(index + 1)}\n`).join('');
}

/** A grey gradient. */
export function png(width: number, height: number): Buffer {
  const word = (value: number): Buffer => Buffer.from([value >>> 24, value >>> 16, value >>> 8, value]);
  const chunk = (type: string, data: Buffer): Buffer => {
    const body = Buffer.concat([Buffer.from(type), data]);
    return Buffer.concat([word(data.length), body, word(crc32(body))]);
  };
  const rows = Buffer.alloc((width + 1) * height).map((_, at) => (255 * (at % (width + 1))) / width);
  for (let row = 0; row < height; row++) rows[row * (width + 1)] = 0;
  return Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    chunk('IHDR', Buffer.concat([word(width), word(height), Buffer.from([8, 0, 0, 0, 0])])),
    chunk('IDAT', deflateSync(rows)),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}

/** One second of silence. */
export function wav(): Buffer {
  const header = '52494646641f000057415645666d74201000000001000100401f0000401f00000100080064617461401f0000';
  return Buffer.concat([Buffer.from(header, 'hex'), Buffer.alloc(8000, 128)]);
}

/** A page for each text. */
export function pdf(texts: readonly string[], font = '/Subtype/Type1/BaseFont/Helvetica'): Buffer {
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    `<</Type/Pages/Count ${texts.length}/Kids[${texts.map((_, page) => `${4 + page * 2} 0 R`).join(' ')}]>>`,
    `<</Type/Font${font}>>`,
    ...texts.flatMap((text, page) => {
      const drawing = `BT /F 24 Tf 72 700 Td (${text}) Tj ET`;
      return [
        `<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>/Contents ${5 + page * 2} 0 R>>`,
        `<</Length ${drawing.length}>>stream\n${drawing}\nendstream`,
      ];
    }),
  ];
  const body = objects.map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`).join('');
  return Buffer.from(`%PDF-1.4\n${body}trailer<</Root 1 0 R>>\n%%EOF\n`);
}
