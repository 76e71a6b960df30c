import { child, children, isOn, type Tag, valueAt } from './markup';
import { symbolText } from './symbol-fonts';
import { inherited, type Styles } from './word-styles';

/** What Word prints before a paragraph of a list. */
export interface ListMark {
  /** "2.2", "(a)" or a tick. Empty for a plain bullet. */
  readonly label: string;
  /** Greater for an item within another. */
  readonly depth: number;
}

interface List {
  readonly levels: readonly (Tag | undefined)[];
  /** Lists of one definition count on from each other. */
  readonly counts: (number | undefined)[];
  /** Where this list starts a level anew, until its first item of that level. */
  readonly restarts: Map<number, number>;
}

const LEVELS = 9;
const ROMAN = { M: 1000, CM: 900, D: 500, CD: 400, C: 100, XC: 90, L: 50, XL: 40, X: 10, IX: 9, V: 5, IV: 4, I: 1 };
const LATIN = 'abcdefghijklmnopqrstuvwxyz';
const CYRILLIC = 'абвгдежзиклмнопрстуфхцчшщыэюя';
/** Past these, Word too prints no letters or numerals. */
const MOST_IN_LETTERS = 780;
const TICK = /[☐-☒✓-✘❏-❒□◻⬜🗴-🗹]/u;

function roman(count: number): string {
  let rest = count;
  let numeral = '';
  for (const [letters, value] of Object.entries(ROMAN)) for (; rest >= value; rest -= value) numeral += letters;
  return numeral;
}

/** After z comes aa, and then bb. */
const lettered = (alphabet: string, count: number): string =>
  alphabet.charAt((count - 1) % alphabet.length).repeat(Math.ceil(count / alphabet.length));

function chinese(count: number): string {
  const digit = (value: number): string => (value > 0 ? '一二三四五六七八九'.charAt(value - 1) : '');
  if (count > 99) return String(count);
  return (count > 19 ? digit(Math.floor(count / 10)) : '') + (count > 9 ? '十' : '') + digit(count % 10);
}

const FORMATS = new Map<string | undefined, (count: number) => string>([
  ['decimalZero', (count) => String(count).padStart(2, '0')],
  ['upperRoman', roman],
  ['lowerRoman', (count) => roman(count).toLowerCase()],
  ['lowerLetter', (count) => lettered(LATIN, count)],
  ['upperLetter', (count) => lettered(LATIN, count).toUpperCase()],
  ['russianLower', (count) => lettered(CYRILLIC, count)],
  ['russianUpper', (count) => lettered(CYRILLIC, count).toUpperCase()],
  ['ganada', (count) => '가나다라마바사아자차카타파하'.charAt((count - 1) % 14)],
  ['decimalEnclosedCircle', (count) => (count > 20 ? String(count) : String.fromCharCode(0x245f + count))],
  ['chineseCounting', chinese],
  ['chineseCountingThousand', chinese],
  ['taiwaneseCountingThousand', chinese],
  ['japaneseCounting', chinese],
  ['none', () => ''],
]);

/** A format that is not known here gives the same count in digits. */
function written(count: number, format: string | undefined): string {
  return (count > 0 && count <= MOST_IN_LETTERS ? FORMATS.get(format)?.(count) : undefined) ?? String(count);
}

const startOf = (level: Tag | undefined): number => Number(valueAt(level, 'start') ?? 1);

/** Word stores no numbers. It counts the paragraphs of each list as it lays them out, and so does this. */
export class Numbering {
  readonly #lists = new Map<string | undefined, List>();

  constructor(numbering: Tag | undefined, styles: Styles) {
    const byId = (name: string): Map<string | undefined, Tag> =>
      new Map(children(numbering, name).map((each) => [each.attributes[`${name}Id`] ?? '', each]));
    const [definitions, instances] = [byId('abstractNum'), byId('num')];
    const definitionOf = (id: string | undefined): Tag | undefined =>
      definitions.get(valueAt(instances.get(id), 'abstractNumId'));
    const countsOf = new Map<Tag | undefined, List['counts']>();
    for (const [id, instance] of instances) {
      const [linkedStyle] = styles.chain(valueAt(definitionOf(id), 'numStyleLink'));
      const definition = definitionOf(valueAt(linkedStyle, 'pPr', 'numPr', 'numId') ?? id);
      const overrides = children(instance, 'lvlOverride');
      const levels = Array.from({ length: LEVELS }, (_, index) => {
        const isIt = ({ attributes }: Tag): boolean => Number(attributes.ilvl) === index;
        return child(overrides.find(isIt), 'lvl') ?? children(definition, 'lvl').find(isIt);
      });
      const restarts = new Map<number, number>();
      for (const override of overrides) {
        const start = valueAt(override, 'startOverride');
        if (start !== undefined) restarts.set(Number(override.attributes.ilvl), Number(start));
      }
      const counts = countsOf.get(definition) ?? [];
      countsOf.set(definition, counts);
      this.#lists.set(id, { levels, counts, restarts });
    }
  }

  /** Counts one more paragraph. `holders` are the paragraph and its styles. */
  next(holders: readonly Tag[]): ListMark | undefined {
    const list = this.#lists.get(valueAt(inherited(holders, 'pPr', 'numPr', 'numId')));
    if (!list) return undefined;
    const { levels, counts, restarts } = list;
    const styleIds = holders.flatMap(({ attributes }) => attributes.styleId ?? []);
    const ofStyle = levels.findIndex((each) => styleIds.includes(valueAt(each, 'pStyle') ?? ''));
    const index = Number(valueAt(inherited(holders, 'pPr', 'numPr', 'ilvl')) ?? Math.max(0, ofStyle));
    const level = levels[index];
    if (!level) return undefined;

    const previous = counts[index];
    counts[index] = restarts.get(index) ?? (previous === undefined ? startOf(level) : previous + 1);
    restarts.delete(index);
    levels.forEach((other, at) => {
      if (at < index) counts[at] ??= startOf(other);
      if (at > index && index < Number(valueAt(other, 'lvlRestart') ?? at)) counts[at] = undefined;
    });

    const { left, start } = child(level, 'pPr', 'ind')?.attributes ?? {};
    // "List Bullet 2" is the first level of a list of its own, and only its indentation nests it.
    const depth = index + (Number(left ?? start) || 0) / 1e6;
    const pattern = symbolText(valueAt(level, 'lvlText') ?? '', child(level, 'rPr', 'rFonts')?.attributes.ascii);
    if (!pattern.trim()) return undefined;
    if (formatOf(level) === 'bullet') return { depth, label: TICK.test(pattern) ? pattern : '' };
    const label = pattern.replace(/%([1-9])/g, (_, digit: string) => {
      const at = Number(digit) - 1;
      return written(counts[at] ?? startOf(levels[at]), isOn(child(level, 'isLgl')) ? 'decimal' : formatOf(levels[at]));
    });
    return label.trim() ? { depth, label: label.trim() } : undefined;
  }
}

function formatOf(level: Tag | undefined): string | undefined {
  return valueAt(level, 'numFmt') ?? valueAt(level, 'AlternateContent', 'Fallback', 'numFmt');
}
