import { Parser } from 'htmlparser2';

/** An element of XML or HTML. Names have no prefix, because each program chooses its own. */
export interface Tag {
  readonly name: string;
  readonly attributes: Readonly<Partial<Record<string, string>>>;
  readonly content: (Tag | string)[];
}

const localName = (name: string): string => name.slice(name.indexOf(':') + 1);

/** `r:id` wins over a plain `id`. */
function localAttributes(written: Record<string, string>): Tag['attributes'] {
  const attributes: Record<string, string> = {};
  for (const [name, value] of Object.entries(written)) {
    if (!name.startsWith('xmlns') && (name.includes(':') || !(name in attributes))) attributes[localName(name)] = value;
  }
  return attributes;
}

/** Gives a nameless element that holds the document. XML that is cut off or badly nested is refused. */
export function parseMarkup(text: string, language: 'xml' | 'html'): Tag {
  const root: Tag = { name: '', attributes: {}, content: [] };
  const open = [root];
  const xmlMode = language === 'xml';
  const parser: Parser = new Parser(
    {
      onopentag(name, attributes) {
        const tag = { name: localName(name), attributes: localAttributes(attributes), content: [] };
        open.at(-1)?.content.push(tag);
        open.push(tag);
      },
      ontext(part) {
        // Each entity comes by itself.
        const { content } = open.at(-1) ?? root;
        content.push(typeof content.at(-1) === 'string' ? `${content.pop() as string}${part}` : part);
      },
      onclosetag(name, isImplied) {
        const isEmptyTag = text.startsWith('/>', parser.endIndex - 1);
        if (xmlMode && isImplied && !isEmptyTag) throw new Error(`<${name}> is not closed`);
        open.pop();
      },
    },
    { xmlMode },
  );
  parser.end(text);
  return root;
}

export function children(tag: Tag | undefined, name?: string): Tag[] {
  return (tag?.content ?? []).filter((each): each is Tag => typeof each !== 'string' && (!name || each.name === name));
}

/** Follows the first child of each name in turn. */
export function child(tag: Tag | undefined, ...path: string[]): Tag | undefined {
  return path.reduce(
    (parent, name) => parent?.content.find((each): each is Tag => typeof each !== 'string' && each.name === name),
    tag,
  );
}

/** The elements of these names at any depth, but none within another of them. */
export function outermost(tag: Tag | undefined, ...names: string[]): Tag[] {
  return children(tag).flatMap((each) => (names.includes(each.name) ? each : outermost(each, ...names)));
}

export function textIn(tag: Tag | undefined): string {
  return (tag?.content ?? []).map((each) => (typeof each === 'string' ? each : textIn(each))).join('');
}

/** Office keeps most properties in the attribute `val` of an element. */
export function valueAt(tag: Tag | undefined, ...path: string[]): string | undefined {
  return child(tag, ...path)?.attributes.val;
}

/** An Office switch is on where it stands without a value. */
export function isOn(tag: Tag | undefined): boolean {
  return tag !== undefined && !['0', 'false', 'off'].includes(tag.attributes.val ?? '');
}
