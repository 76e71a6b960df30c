import { escapeInline, MERGED, note, type Pictures } from './markdown';
import { child, children, isOn, outermost, type Tag, textIn, valueAt } from './markup';
import { chartNote, drawnText, type Part } from './office-package';
import { symbolText } from './symbol-fonts';
import { type Block, cellMarkdown } from './word-blocks';
import { latexOf } from './word-math';
import type { Numbering } from './word-numbering';
import type { Run } from './word-runs';
import { inherited, type Styles } from './word-styles';

/** Word's own limit. */
const MOST_COLUMNS = 63;
const TWIPS_PER_SPACE = 180;
const CODE_FONT = /courier|consolas|menlo|monaco|\bmono\b|\bcode\b|lucida console/i;
const CODE_STYLE = /^(?:source )?code\b|verbatim|preformatted|^html code/i;
/** Fields that Word draws from their instruction, and for which it stores no result. */
const DRAWN_FIELD = /^\s*(?:EQ|SYMBOL|MACROBUTTON|AUTONUM\w*|LISTNUM)\b/i;
/** Its stored result is the number of whichever page Word drew last. */
const PAGE_FIELD = /^\s*PAGE\b/i;
const PAGE_NUMBER = '#';
const SIGNS: Partial<Record<string, string>> = { tab: '\t', ptab: '\t', br: '\n', cr: '\n', noBreakHyphen: '-' };
const SHIFTS: Partial<Record<string, Run['shift']>> = { superscript: 'sup', subscript: 'sub' };

type Format = Omit<Run, 'text'>;
type NoteKind = 'footnote' | 'endnote' | 'comment';

/** What the parts of one document share. */
export interface Shared {
  readonly styles: Styles;
  readonly numbering: Numbering;
  readonly pictures: Pictures;
  /** Those that the text has referred to, by their labels in Markdown. */
  readonly notes: Map<string, { readonly kind: NoteKind; readonly id: string | undefined }>;
  readonly noteCounts: Record<NoteKind, number>;
}

/** A paragraph while it is read. */
interface Line {
  readonly styles: readonly Tag[];
  readonly isCode: boolean;
  /** The text boxes that are anchored in it. */
  readonly boxes: Block[];
}

const wordsIn = (tag: Tag | undefined): string => outermost(tag, 't').map(textIn).join('');
const tick = (isTicked: boolean): string => (isTicked ? '☒' : '☐');
const spanAt = (tag: Tag, ...path: string[]): number => Math.min(MOST_COLUMNS, Number(valueAt(tag, ...path)) || 0);

/** The value of a tick box or a list of choices in an old-style form. */
function formValue(data: Tag | undefined): string {
  const box = child(data, 'checkBox');
  if (box) return tick(isOn(child(box, 'checked') ?? child(box, 'default')));
  const list = child(data, 'ddList');
  return valueAt(children(list, 'listEntry')[Number(valueAt(list, 'result') ?? valueAt(list, 'default') ?? 0)]) ?? '';
}

/** A link within the document leads nowhere in Markdown, and is left as its text. */
const linkOfField = (instruction: string): string | undefined => /^\s*HYPERLINK\s+"([^"]+)"/.exec(instruction)?.[1];

/** Reads the body, the notes or a page header. */
export class PartReader {
  /** The fields that are open, which may be so for many paragraphs. */
  readonly #fields: { instruction: string; hasResult: boolean }[] = [];

  constructor(
    private readonly part: Part,
    private readonly shared: Shared,
  ) {}

  blocks(container: Tag | undefined): Block[] {
    const blocks: Block[] = [];
    let initial: Run[] = [];
    for (const tag of outermost(container, 'p', 'tbl', 'altChunk')) {
      if (tag.name === 'tbl') blocks.push(this.#table(tag));
      else if (tag.name === 'altChunk') {
        blocks.push({ kind: 'paragraph', runs: [{ text: note('inserted file left out'), isMarkup: true }] });
      } else if (child(tag, 'pPr', 'framePr')?.attributes.dropCap?.match(/drop|margin/)) {
        // A large first letter is a paragraph of its own.
        initial = [{ text: wordsIn(tag) }];
      } else blocks.push(...this.#paragraph(tag, initial.splice(0)));
    }
    return blocks;
  }

  #table(table: Tag): Block {
    const rows = outermost(table, 'tr');
    const [only, second] = rows.flatMap((row) => outermost(row, 'tc'));
    if (!second) return { kind: 'box', blocks: this.blocks(only) };
    const cellsOf = (cell: Tag): string[] => {
      const continues = (merge: string): boolean =>
        child(cell, 'tcPr', merge) !== undefined && valueAt(cell, 'tcPr', merge) !== 'restart';
      const covered = (continues('vMerge') && MERGED.up) || (continues('hMerge') && MERGED.left) || '';
      const text = cellMarkdown(this.blocks(cell)) || covered;
      const rest = Array<string>(Math.max(0, spanAt(cell, 'tcPr', 'gridSpan') - 1));
      return [text, ...rest.fill(text && MERGED.left)];
    };
    return {
      kind: 'table',
      rows: rows.map((row) => [
        ...Array<string>(spanAt(row, 'trPr', 'gridBefore')).fill(''),
        ...outermost(row, 'tc').flatMap(cellsOf),
      ]),
    };
  }

  #paragraph(paragraph: Tag, initial: readonly Run[]): Block[] {
    const styleId = valueAt(paragraph, 'pPr', 'pStyle');
    const names = this.shared.styles.names(styleId);
    const styles = this.shared.styles.chain(styleId);
    const holders = [paragraph, ...styles];
    // Word gives no number to a paragraph that is deleted, or that only ends a section.
    const isCounted =
      !child(paragraph, 'pPr', 'rPr', 'del') && !(child(paragraph, 'pPr', 'sectPr') && !textIn(paragraph));
    const mark = isCounted ? this.shared.numbering.next(holders) : undefined;
    const line: Line = { styles, isCode: names.some((name) => CODE_STYLE.test(name)), boxes: [] };
    const runs = [...initial, ...this.#content(paragraph, line, {})];

    const outline = valueAt(inherited(holders, 'pPr', 'outlineLvl'));
    const named = /^title$/i.test(names[0] ?? '') ? '1' : /^heading ?([1-9])$/i.exec(names[0] ?? '')?.[1];
    const { left, start } = inherited(holders, 'pPr', 'ind')?.attributes ?? {};
    return [
      {
        kind: 'paragraph',
        runs,
        mark,
        // The outline levels are 0 to 8, and 9 is body text.
        headingLevel: Number(named ?? (Number(outline ?? 9) + 1) % 10),
        isQuote: /quot|^block text$/i.test(names[0] ?? ''),
        indent: Math.min(200, Math.round((Number(left ?? start) || 0) / TWIPS_PER_SPACE)),
      },
      ...line.boxes,
    ];
  }

  #content(parent: Tag | undefined, line: Line, format: Format): Run[] {
    return children(parent).flatMap((tag) => (tag.name.endsWith('Pr') ? [] : this.#element(tag, line, format)));
  }

  #element(tag: Tag, line: Line, format: Format): Run[] {
    const { attributes } = tag;
    const within = (more: Format): Run[] => this.#content(tag, line, { ...format, ...more });
    switch (tag.name) {
      case 'r':
        return this.#run(tag, line, format);
      case 'ins':
      case 'moveTo':
        return within({ change: 'ins' });
      case 'del':
      case 'moveFrom':
        return within({ change: 'del' });
      case 'hyperlink': {
        const address = this.part.addressOf(attributes.id);
        return within({ link: address && attributes.anchor ? `${address}#${attributes.anchor}` : address });
      }
      case 'fldSimple':
        if (PAGE_FIELD.test(attributes.instr ?? '')) return this.#text(PAGE_NUMBER, format);
        return within({ link: linkOfField(attributes.instr ?? '') ?? format.link });
      case 'sdt': {
        const box = child(tag, 'sdtPr', 'checkbox');
        if (box) return this.#text(tick(isOn(child(box, 'checked'))), format);
        if (!isOn(child(tag, 'sdtPr', 'showingPlcHdr')) || !textIn(tag).trim()) return within({});
        return this.#markup(note(`not filled in: ${wordsIn(tag)}`), format);
      }
      case 'oMath':
        return this.#markup(`$${latexOf(tag).trim()}$`, format);
      case 'oMathPara': {
        const equations = outermost(tag, 'oMath').map((each) => `$$${latexOf(each).trim()}$$`);
        return this.#markup(equations.join('\n'), format);
      }
      default:
        return within({});
    }
  }

  #run(run: Tag, line: Line, outer: Format): Run[] {
    const styleId = valueAt(run, 'rPr', 'rStyle');
    const own = [run, ...this.shared.styles.chain(styleId)];
    const property = (name: string): Tag | undefined => inherited([...own, ...line.styles], 'rPr', name);
    const font = property('rFonts')?.attributes.ascii;
    const format: Format = {
      ...outer,
      // A heading is bold by its style, which its marks say already.
      isBold: isOn(inherited(own, 'rPr', 'b')),
      isItalic: isOn(inherited(own, 'rPr', 'i')),
      isUnderlined: !outer.link && (valueAt(run, 'rPr', 'u') ?? 'none') !== 'none',
      isStruck: isOn(property('strike')) || isOn(property('dstrike')),
      isHidden: isOn(property('vanish')),
      shift: SHIFTS[valueAt(property('vertAlign')) ?? ''],
      isCode:
        line.isCode || CODE_FONT.test(font ?? '') || this.shared.styles.names(styleId).some((n) => CODE_STYLE.test(n)),
    };
    return children(run).flatMap((tag) => this.#runPart(tag, line, format, font));
  }

  #runPart(tag: Tag, line: Line, format: Format, font: string | undefined): Run[] {
    const { attributes } = tag;
    switch (tag.name) {
      case 't':
      case 'delText':
        return this.#text(symbolText(textIn(tag).replace(/\r\n?|\n/g, ' '), font), format);
      case 'sym':
        return this.#text(
          symbolText(String.fromCharCode(parseInt(attributes.char ?? '', 16)), attributes.font),
          format,
        );
      case 'ruby':
        return [
          ...this.#content(child(tag, 'rubyBase'), line, format),
          ...this.#text(`(${wordsIn(child(tag, 'rt'))})`, format),
        ];
      case 'instrText':
      case 'delInstrText': {
        const field = this.#fields.at(-1);
        if (field) field.instruction += textIn(tag);
        return [];
      }
      case 'fldChar':
        return this.#fieldMark(tag, format);
      case 'footnoteReference':
      case 'endnoteReference':
      case 'commentReference': {
        const kind = tag.name.replace('Reference', '') as NoteKind;
        const label = `${kind === 'footnote' ? '' : `${kind}-`}${++this.shared.noteCounts[kind]}`;
        this.shared.notes.set(label, { kind, id: attributes.id });
        return this.#markup(`[^${label}]`, { change: format.change });
      }
      case 'drawing':
      case 'pict':
      case 'object':
        return this.#markup(this.#drawing(tag, line), format);
      case 'AlternateContent':
        return children(children(tag)[0]).flatMap((each) => this.#runPart(each, line, format, font));
      default:
        return this.#text(SIGNS[tag.name] ?? '', format);
    }
  }

  #fieldMark(tag: Tag, format: Format): Run[] {
    const { fldCharType: type } = tag.attributes;
    if (type === 'begin') {
      const value = this.#text(formValue(child(tag, 'ffData')), format);
      this.#fields.push({ instruction: '', hasResult: false });
      return value;
    }
    const instruction = this.#fields.pop()?.instruction;
    if (instruction === undefined) return [];
    if (type === 'separate') {
      this.#fields.push({ instruction, hasResult: !PAGE_FIELD.test(instruction) });
      return [];
    }
    if (PAGE_FIELD.test(instruction)) return this.#text(PAGE_NUMBER, format);
    return DRAWN_FIELD.test(instruction) ? this.#markup(note(`field: ${instruction}`), format) : [];
  }

  #drawing(drawing: Tag, line: Line): string {
    const [described] = outermost(drawing, 'docPr', 'shape');
    const description = (described?.attributes.descr ?? described?.attributes.alt ?? '').replace(/\s+/g, ' ').trim();
    const found = outermost(drawing, 'blip', 'imagedata', 'txbxContent', 'textpath', 'chart', 'relIds', 'OLEObject');
    if (found.length === 0) {
      const isRule = children(drawing).some(({ attributes }) => attributes.hr);
      return isRule ? '' : note(description ? `shape left out: ${description}` : 'shape left out');
    }
    const markupOf = (tag: Tag, index: number): string => {
      const { embed, id, link, dm, string, ProgID } = tag.attributes;
      switch (tag.name) {
        case 'txbxContent':
          line.boxes.push({ kind: 'box', blocks: new PartReader(this.part, this.shared).blocks(tag) });
          return '';
        case 'textpath':
          return escapeInline(string ?? '');
        case 'chart':
          return note(chartNote(this.part, tag));
        case 'relIds':
          return note(`diagram left out, with the words: ${drawnText(this.part.withId(dm)?.root)}`);
        case 'OLEObject':
          return note(`embedded object left out: ${ProgID ?? 'unknown kind'}`);
        default: {
          const picture = this.part.withId(embed ?? id);
          const alt = escapeInline(index === 0 ? description : '').replace(/(?<!\\)[[\]]/g, '\\$&');
          if (picture) return `![${alt}](${this.shared.pictures.addressOf(picture.bytes)})`;
          const address = this.part.addressOf(link ?? id);
          return note(address ? `linked picture: ${address}` : 'missing picture');
        }
      }
    };
    return found.map(markupOf).filter(Boolean).join(' ');
  }

  #markup(text: string, { change, link, isHidden }: Format): Run[] {
    return this.#text(text, { change, link, isHidden, isMarkup: true });
  }

  #text(text: string, format: Format): Run[] {
    // What stands in a field before its result is a part of its instruction.
    if (!text || this.#fields.some(({ hasResult }) => !hasResult)) return [];
    const link = format.link ?? this.#fields.map(({ instruction }) => linkOfField(instruction)).find(Boolean);
    return [{ ...format, link, text }];
  }
}
