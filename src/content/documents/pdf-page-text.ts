import { OPS, type PDFPageProxy } from 'pdfjs-dist/legacy/build/pdf.mjs';
import { layOut, type TextPart } from './pdf-layout';
import { hasRightToLeftLetters, typedLetters, withLigaturesInOrder } from './pdf-letters';
import type { Piece } from './pdf-rows';
import { symbolText } from './symbol-fonts';

// The text form and the preview both read a page through this, so a selection in the one is a span of the other.

type TextContent = Awaited<ReturnType<PDFPageProxy['getTextContent']>>;

interface PageText {
  readonly content: TextContent;
  readonly parts: readonly TextPart[];
  readonly text: string;
}

/** What pdf.js gives, of which its own types say nothing. */
interface Annotation {
  readonly subtype: string;
  readonly rect: readonly [left: number, bottom: number, right: number, top: number];
  readonly hidden?: boolean;
  readonly fieldValue?: string | readonly string[] | null;
  readonly password?: boolean;
  readonly checkBox?: boolean;
  readonly radioButton?: boolean;
  readonly exportValue?: string;
  readonly buttonValue?: string;
  readonly options?: readonly { readonly exportValue: string; readonly displayValue: string }[];
  readonly contentsObj?: { readonly str: string };
  readonly url?: string;
}

const PRIVATE_SYMBOL = /[\uf020-\uf0ff]/g;
const FIELD_SIZE = 10;
const MARKS: Partial<Record<string, string>> = {
  StrikeOut: 'struck out',
  Highlight: 'highlight',
  Stamp: 'stamp',
  Ink: 'handwriting left out',
  FileAttachment: 'attached file left out',
};

const oneLine = (text: string): string => text.replace(/\s+/g, ' ').trim();

async function glyphsOf(page: PDFPageProxy): Promise<string[]> {
  const { fnArray, argsArray } = await page.getOperatorList();
  return fnArray.flatMap((operator, at) => {
    const [glyphs] = operator === OPS.showText ? (argsArray[at] as [({ unicode: string } | number)[]]) : [[]];
    return glyphs.flatMap((glyph) => (typeof glyph === 'number' ? [] : glyph.unicode));
  });
}

/** The text of each item. Some can only be mended from the glyphs and the fonts, which cost as much again to load. */
async function textsOf(page: PDFPageProxy, items: readonly { str: string; fontName: string }[]): Promise<string[]> {
  const texts = items.map(({ str }) => str);
  if (!texts.some((text) => hasRightToLeftLetters(text) || text.search(PRIVATE_SYMBOL) >= 0)) return texts;
  return withLigaturesInOrder(texts, await glyphsOf(page)).map((text, at) => {
    const id = items[at]?.fontName ?? '';
    const font = page.commonObjs.has(id) ? (page.commonObjs.get(id) as { name?: string } | null) : null;
    return text.replace(PRIVATE_SYMBOL, (sign) => symbolText(sign, font?.name));
  });
}

async function piecesOf(page: PDFPageProxy, { items, styles }: TextContent): Promise<Piece[]> {
  const drawn = items.filter((item) => 'str' in item);
  const texts = await textsOf(page, drawn);
  return drawn.flatMap(({ transform, dir, width, height, fontName }, item) => {
    const text = oneLine(typedLetters(texts[item] ?? ''));
    if (!text) return [];
    const [a = 1, b = 0, c = 0, d = 1, x = 0, y = 0] = transform as number[];
    const isVertical = dir === 'ttb';
    const angle = (Math.round((Math.atan2(b, a) * 18) / Math.PI) * 10 + (isVertical ? 270 : 360)) % 360;
    const [cos, sin] = [Math.cos((angle * Math.PI) / 180), Math.sin((angle * Math.PI) / 180)];
    const left = x * cos + y * sin;
    const right = left + (isVertical ? height : width);
    const isMonospace = styles[fontName]?.fontFamily === 'monospace' && !hasRightToLeftLetters(text);
    const followsSpace = dir === 'ltr' && /\s/.test((texts[item - 1]?.at(-1) ?? '') + (texts[item]?.[0] ?? ''));
    const size = Math.hypot(c, d) || 1;
    return { text, item, followsSpace, angle, left, right, y: x * sin - y * cos, size, isMonospace };
  });
}

function valueOf(field: Annotation): string {
  const { fieldValue, checkBox, radioButton, exportValue, buttonValue, options, password } = field;
  if (checkBox || radioButton) return fieldValue === (checkBox ? exportValue : buttonValue) ? '☒' : '☐';
  const shown = (value: string): string => options?.find((each) => each.exportValue === value)?.displayValue ?? value;
  const value = oneLine([fieldValue ?? []].flat().map(shown).join(', '));
  return value && password ? '[password]' : value;
}

function fieldOf(annotation: Annotation): Piece[] {
  const text = annotation.subtype === 'Widget' && !annotation.hidden ? valueOf(annotation) : '';
  const [left, bottom, right, top] = annotation.rect;
  // The baseline of its first line.
  const y = -Math.max(top - FIELD_SIZE * 1.5, (top + bottom) / 2 - FIELD_SIZE / 3);
  return text
    ? [{ text, angle: 0, left, right: Math.min(right, left + (text.length * FIELD_SIZE) / 2), y, size: FIELD_SIZE }]
    : [];
}

/** A comment, a mark or a link, with the words that it lies on. */
function remarkOf(annotation: Annotation, pieces: readonly Piece[], pageText: string): string[] {
  const { subtype, rect, contentsObj, url } = annotation;
  if (subtype === 'Popup' || subtype === 'Widget') return [];
  const isLink = subtype === 'Link';
  const said = oneLine((isLink ? url : contentsObj?.str) ?? '');
  const isShown = isLink && pageText.includes(said.replace(/^(?:https?:\/\/|mailto:)|\/$/g, ''));
  if (isShown || !(said || MARKS[subtype])) return [];
  const [left, bottom, right, top] = rect;
  const covered = pieces
    .filter(({ angle, y }) => angle === 0 && -y >= bottom - 1 && -y < top)
    .filter((piece) => piece.left < right && piece.right > left)
    .map(({ text, left: start, right: end }) => {
      // Letters differ in width, so the estimate is widened to whole words.
      const offset = (x: number): number => Math.round(((x - start) / (end - start)) * text.length);
      const to = text.indexOf(' ', offset(right) - 2);
      return text.slice(text.lastIndexOf(' ', offset(left) + 1) + 1, to < 0 ? undefined : to);
    });
  const place = oneLine(covered.join(' ')).replace(/.+/, ' at "$&"');
  return [`[${isLink ? 'link' : (MARKS[subtype] ?? 'comment')}${place}${said && `: ${said}`}]`];
}

export async function pageTextOf(page: PDFPageProxy): Promise<PageText> {
  // pdf.js would take ligatures apart before it puts right-to-left text in order, and so reverse them.
  const content = await page.getTextContent({ disableNormalization: true });
  const annotations = (await page.getAnnotations()) as Annotation[];
  const pieces = await piecesOf(page, content);
  const body = layOut(pieces, annotations.flatMap(fieldOf));
  const bodyText = body.map(({ text }) => text).join('');
  const remarks = new Set(annotations.flatMap((annotation) => remarkOf(annotation, pieces, bodyText)));
  const after = [...remarks].map((remark) => `\n${remark}`).join('');
  return { content, parts: body, text: bodyText + after };
}
