import { posix } from 'node:path';
import { unescape } from 'node:querystring';
import { decodeText, encodingOf } from '../decode';
import { child, children, outermost, parseMarkup, type Tag, textIn } from './markup';

type Relationship = Tag['attributes'];

/** Newer features come with a fallback that says the same. Reading both would give their text twice. */
function keepFallbacks(tag: Tag): Tag {
  for (const each of children(tag)) {
    const kept = each.name === 'AlternateContent' && (child(each, 'Fallback') ?? child(each, 'Choice'));
    if (kept) each.content.splice(0, Infinity, kept);
    keepFallbacks(each);
  }
  return tag;
}

/** A file within a Word or Excel file, and the way to those that it refers to. */
export class Part {
  #root: Tag | undefined;
  #relationships: Map<string, Relationship> | undefined;

  private constructor(
    private readonly parts: ReadonlyMap<string, Part>,
    private readonly path: string,
    readonly bytes: Uint8Array,
  ) {}

  /** The document or the workbook. */
  static mainOf(files: Readonly<Record<string, Uint8Array>>): Part | undefined {
    const parts = new Map<string, Part>();
    for (const [name, bytes] of Object.entries(files)) {
      const path = posix.resolve('/', unescape(name).replaceAll('\\', '/')).toLowerCase();
      parts.set(path, new Part(parts, path, bytes));
    }
    return new Part(parts, '/', new Uint8Array()).ofType('officeDocument');
  }

  get root(): Tag | undefined {
    if (this.#root) return this.#root;
    const bytes = Buffer.from(this.bytes.buffer, this.bytes.byteOffset, this.bytes.length);
    const xml = decodeText(bytes, encodingOf(bytes, undefined, undefined), true) ?? '';
    const [root] = children(parseMarkup(xml, 'xml'));
    return (this.#root = root && keepFallbacks(root));
  }

  withId(id: string | undefined): Part | undefined {
    return this.#follow(this.#links().get(id ?? ''));
  }

  /** By the last word of its type: "styles". */
  ofType(type: string): Part | undefined {
    return this.#follow([...this.#links().values()].find(({ Type = '' }) => posix.basename(Type) === type));
  }

  /** Where a relationship leads out of the file. */
  addressOf(id: string | undefined): string | undefined {
    const link = this.#links().get(id ?? '');
    return link?.TargetMode === 'External' ? link.Target : undefined;
  }

  #follow(link: Relationship | undefined): Part | undefined {
    if (!link || link.TargetMode === 'External') return undefined;
    return this.parts.get(posix.resolve(posix.dirname(this.path), unescape(link.Target ?? '')).toLowerCase());
  }

  #links(): Map<string, Relationship> {
    if (this.#relationships) return this.#relationships;
    const { dir, base } = posix.parse(this.path);
    const tags = children(this.parts.get(posix.join(dir, '_rels', `${base}.rels`))?.root);
    return (this.#relationships = new Map(tags.map(({ attributes }) => [attributes.Id ?? '', attributes])));
  }
}

/** The words in a shape, a diagram or a chart's title. */
export function drawnText(tag: Tag | undefined): string {
  const wordsOf = (paragraph: Tag): string =>
    outermost(paragraph, 't', 'br')
      .map((each) => (each.name === 'br' ? ' ' : textIn(each)))
      .join('');
  return outermost(tag, 'p').map(wordsOf).filter(Boolean).join('; ');
}

/** What to say in place of a `<chart>` that `part` refers to. */
export function chartNote(part: Part, chart: Tag): string {
  const title = drawnText(child(part.withId(chart.attributes.id)?.root, 'chart', 'title'));
  return title ? `chart left out: ${title}` : 'chart left out';
}
