import { codePoint } from 'dingbat-to-unicode';

/** In a font of symbols, the letter þ is a ticked box. Word and PDFs often add 0xF000 to such a code. */
export function symbolText(text: string, font: string | undefined): string {
  const [, name, number] = /^(?:[A-Z]{6}\+)?(symbol(?=MT|$)|w(?:ing|eb)dings)[ -]?([23])?/i.exec(font ?? '') ?? [];
  if (!name) return text;
  const typeface = number ? `${name} ${number}` : name;
  return text.replace(
    /[!-\xff\uf020-\uf0ff]/g,
    (sign) => codePoint(typeface, sign.charCodeAt(0) & 0xff)?.string ?? sign,
  );
}
