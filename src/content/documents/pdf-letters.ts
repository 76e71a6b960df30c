// Fonts in PDFs often name the shape that they draw, and not the letter that somebody typed.

const FIRST_RADICAL = 0x2e80;
/** The ideograph for each radical from U+2E80 on, by Unicode's property Equivalent_Unified_Ideograph. */
const IDEOGRAPHS = Array.from(
  '⺀厂乛乚乙亻冂𠘨刀刂卜㔾小小兀尣尢𡯂巳幺彑𫜹忄心扌攵⺚旡日月歺母民氵氺灬爫爫丬牛' +
    '犭王𤴔目示礻𥫗糹纟罓罒㓁冗𦉫羊𦍌𦍋耂肀聿肉𦥑艹艹艹虎衤覀西见角𧢲讠贝𧾷车辶辶辶邑' +
    '钅長镸长门𨸏阝雨青韦页风飞食𩙿飠饣𩠐马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀龟',
);
/** Spaces, Kangxi radicals, ligatures and the joined forms of Arabic. Normalizing more would turn 10⁶ into 106. */
const SHAPES = /[\u00a0\u2000-\u200a\u202f\u2f00-\u2fd5\ufb00-\ufdfb\ufe70-\ufefc]+/g;
const RIGHT_TO_LEFT_LETTER = /[\u0591-\u05f2\u0621-\u065f\u0670-\u06d3]/g;

/** The letters that people type and search for. */
export function typedLetters(text: string): string {
  return text
    .replace(SHAPES, (shapes) => shapes.normalize('NFKC'))
    .replace(/[\u2e80-\u2ef3]/g, (radical) => IDEOGRAPHS[radical.charCodeAt(0) - FIRST_RADICAL] ?? radical);
}

const lettersOf = (text: string): string[] => text.match(RIGHT_TO_LEFT_LETTER) ?? [];

export const hasRightToLeftLetters = (text: string): boolean => text.search(RIGHT_TO_LEFT_LETTER) >= 0;

/**
 * pdf.js reverses right-to-left text letter by letter, also within one glyph that stands for several, such as lam-alef.
 * This reverses it glyph by glyph. `texts` and `glyphs` are those of one page, in the order of drawing.
 */
export function withLigaturesInOrder(texts: readonly string[], glyphs: readonly string[]): string[] {
  const drawn = glyphs.flatMap(lettersOf).join('');
  const mended = glyphs.flatMap((glyph) => lettersOf(glyph).reverse());
  let from = 0;
  return texts.map((text) => {
    const letters = lettersOf(text).reverse().join('');
    const start = drawn.indexOf(letters, from);
    if (start < 0) return text;
    from = start + letters.length;
    let at = from;
    return text.replace(RIGHT_TO_LEFT_LETTER, (letter) => mended[--at] ?? letter);
  });
}
