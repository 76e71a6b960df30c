import { codePointName, revealHidden } from '../base/hidden';
import { characterBoundary, giveWay } from '../base/slices';

const PIECE_LENGTH = 1 << 18;

/** What a model may read past: characters that draw nothing are ordinary inside words, so they are not written out. */
const UNSEEN = String.raw`[\p{Default_Ignorable_Code_Point}\p{Mn}]{0,8}`;
const GAP = String.raw`[\s\p{Default_Ignorable_Code_Point}]{0,20}`;
const spelled = (words: string): string => Array.from(words, (c) => (c === ' ' ? GAP : c + UNSEEN)).join('');
const TAG_NAMES = ['attachment', 'attachments', 'userRequest', 'reminderInstructions', 'system-reminder'];
/** The tags with which chat frames attachments and the user's words, and the control tokens of models. */
const CHAT_TAG = new RegExp(
  String.raw`<(?=${GAP}/?${GAP}(?:${TAG_NAMES.map(spelled).join('|')})(?![\w-])|\|[\w\p{Default_Ignorable_Code_Point}]{1,80}\|>)`,
  'giu',
);
const OWN_LABEL = new RegExp(String.raw`\[(?=${GAP}(?:${spelled('end of ')})?${spelled('MCP resource')})`, 'giu');
const OPEN_DELIMITER = /[<[][^<>[\]]*$/;
const LONGEST_DELIMITER = 400;
/** Every control character that a terminal or an agent could take for a key. A tab and a line feed are text. */
const CONTROL = /[^\P{Cc}\t\n]/gu;

/** What makes a terminal agent send one of the user's files along: a mention of a file, or of a skill. */
export const MENTIONS = {
  /** Not the `@` of an e-mail address. */
  'leading-at-signs': /(?<![\p{L}\p{N}\\])@(?=\S)/gu,
  'all-at-signs': /(?<!\\)@(?=[^ \t\n\r,;!?()[\]{}])/g,
  'dollar-signs': /\$(?=[\d_:-]{0,64}[a-z])/gi,
};

export function controlsWrittenOut(text: string): string {
  return text.replace(CONTROL, (character) => `<${codePointName(character)}>`);
}

const LONG_LINE = 10_000;
const LINE_PIECE = 2000;
/** A run without a harmless place for a break is cut only past this length, and the cut is marked. */
const UNBROKEN = 30_000;
const CUT_MARK = '↩';

/** In JSON only outside strings, where a line end means nothing. In other text after a space. */
function breakUp(line: string): string {
  const isJson = /^\s*(?:[{[]\s*["{[\d-]|")/.test(line.slice(0, 256));
  const pieces: string[] = [];
  let from = 0;
  let isInString = false;
  for (let at = 0; at < line.length - 1; at++) {
    const character = line[at];
    if (isJson && isInString && character === '\\') at++;
    else if (isJson && character === '"') isInString = !isInString;
    const mayBreak = isJson ? !isInString && character === ',' : character === ' ';
    const length = at + 1 - from;
    if ((mayBreak && length >= LINE_PIECE) || length >= UNBROKEN) {
      const end = characterBoundary(line, at + 1);
      pieces.push(line.slice(from, end) + (mayBreak ? '' : CUT_MARK));
      from = end;
    }
  }
  return [...pieces, line.slice(from)].join('\n');
}

/** As formats 1 to 3 of the history did. A comparison with such a snapshot treats its source alike. */
export function breakLongLines(text: string): string {
  if (text.length <= LONG_LINE) return text;
  return text.replace(/[^\n]+/g, (line) => (line.length > LONG_LINE ? breakUp(line) : line));
}

/** In the order in which they are made. Hidden characters come before delimiters, so that they cannot disguise a tag. */
const ALTERATIONS = {
  'html-text': async (text) => (await import('../content/outline/html')).readHtml(text).text,
  hidden: revealHidden,
  delimiters: (text) => text.replace(CHAT_TAG, '&lt;').replace(OWN_LABEL, '&#91;'),
  'long-lines': breakLongLines,
  crlf: (text) => text.replaceAll('\r\n', '\n'),
  controls: controlsWrittenOut,
  tabs: (text) => text.replaceAll('\t', '    '),
  'leading-at-signs': (text) => text.replace(MENTIONS['leading-at-signs'], '\\@'),
  'all-at-signs': (text) => text.replace(MENTIONS['all-at-signs'], '\\@'),
  'dollar-signs': (text) => text.replace(MENTIONS['dollar-signs'], '$$\\'),
} satisfies Record<string, (text: string) => string | Promise<string>>;
const ALWAYS: readonly Change[] = ['hidden', 'delimiters'];

/** A change that a destination needs in every text. */
export type Alteration = keyof typeof ALTERATIONS;
/** What delivery did to an item. The history stores these codes. */
export type Change = Alteration | 'cut-lines' | 'described' | 'redacted' | 'difference';

/** As the label says each. */
export const CHANGE_WORDS: Readonly<Record<Change, string>> = {
  described: 'described, not included',
  redacted: 'redacted',
  difference: 'unified diff',
  'html-text': 'HTML as the text that it shows',
  hidden: 'hidden characters made visible',
  delimiters: 'chat delimiters neutralised',
  'long-lines': 'long lines broken up',
  'cut-lines': `${CUT_MARK} marks a cut`,
  crlf: 'CRLF line ends made LF',
  controls: 'control characters made visible',
  tabs: 'tabs made four spaces',
  'leading-at-signs': 'backslash put before at signs',
  'all-at-signs': 'backslash put before at signs',
  'dollar-signs': 'backslash put after dollar signs',
};

/** All that was done to an item: first how its text was made of the bytes, then what delivery did. */
export function changesInWords(conversions: readonly string[], changes: readonly Change[]): string[] {
  return [...new Set([...conversions, ...changes.map((change) => CHANGE_WORDS[change])])];
}

/** Pieces of whole lines, each of which can be altered alone: no tag or label begins in one and ends in the next. */
function* piecesOf(text: string): Generator<string> {
  for (let from = 0; from < text.length;) {
    let to = text.indexOf('\n', from + PIECE_LENGTH) + 1;
    while (to > 0 && OPEN_DELIMITER.test(text.slice(to - LONGEST_DELIMITER, to))) to = text.indexOf('\n', to) + 1;
    yield text.slice(from, to || text.length);
    from = to || text.length;
  }
}

/** Makes the alterations that every destination needs, and those among `wanted`. It names those that changed something. */
export async function altered(text: string, wanted: readonly Change[]): Promise<{ text: string; changes: Change[] }> {
  const alterations = (Object.keys(ALTERATIONS) as Alteration[]).filter((each) =>
    [...ALWAYS, ...wanted].includes(each),
  );
  const changes = new Set<Change>();
  let result = '';
  for (let piece of piecesOf(text)) {
    for (const alteration of alterations) {
      const after = await ALTERATIONS[alteration](piece);
      if (after !== piece) changes.add(alteration);
      if (after !== piece && alteration === 'long-lines' && after.includes(`${CUT_MARK}\n`)) changes.add('cut-lines');
      piece = after;
      await giveWay();
    }
    result += piece;
  }
  return { text: result, changes: [...changes] };
}
