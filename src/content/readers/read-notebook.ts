import { unescape } from 'node:querystring';
import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import { markdownBlock } from '../../base/escape';
import type { DocumentText } from '../../base/jobs';
import { htmlAsMarkdown } from '../documents/html';
import { note, Pictures } from '../documents/markdown';
import { checkTextLength } from '../unpack';

const lines = z.union([z.string(), z.array(z.string()).transform((parts) => parts.join(''))]);
/** One value in several media types. */
const bundle = z.record(z.string(), z.unknown());
const output = z.object({
  text: lines.optional(),
  data: bundle.optional(),
  ename: z.string().optional(),
  evalue: z.string().optional(),
  traceback: z.array(z.string()).optional(),
});
const cell = z.object({
  cell_type: z.string(),
  source: lines,
  execution_count: z.number().nullish(),
  outputs: z.array(output).default([]),
  attachments: z.record(z.string(), bundle).nullish(),
});
const notebook = z.object({
  cells: z.array(cell),
  metadata: z
    .object({
      language_info: z.object({ name: z.string() }).partial().optional(),
      kernelspec: z.object({ language: z.string() }).partial().optional(),
    })
    .optional(),
});

const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp', 'image/svg+xml'];
/** What Python prints for an object that has no text of its own. */
const OBJECT_NAME = /^<[^<>\n]*>\s*$/;

const fenced = (text: string, language = ''): string => markdownBlock(text.replace(/\n$/, ''), language);
/** A progress bar draws each state over the one before. */
const printed = (text: string): string =>
  fenced(
    stripVTControlCharacters(text)
      .split(/\r?\n/)
      .map((line) => line.split('\r').findLast(Boolean) ?? '')
      .join('\n'),
  );
const textOf = (value: unknown): string => lines.safeParse(value).data ?? JSON.stringify(value, undefined, 2);

class NotebookWriter {
  readonly pictures = new Pictures();

  constructor(private readonly language: string) {}

  cell({ cell_type: type, source, execution_count: count, outputs, attachments }: z.infer<typeof cell>): string[] {
    if (type === 'markdown') {
      const attached = (link: string, name: string): string =>
        this.#imageOf(attachments?.[name] ?? attachments?.[unescape(name)] ?? {}) ?? link;
      return [this.#withoutInlineImages(source.replace(/attachment:([^\s)"]+)/g, attached)).trimEnd()];
    }
    if (type !== 'code') return [fenced(source)];
    const shown = outputs.map((each) => this.#output(each));
    return [`In [${count ?? ' '}]:`, fenced(source, this.language), ...(shown.length > 0 ? ['Out:', ...shown] : [])];
  }

  #output({ text, data = {}, ename = '', evalue = '', traceback }: z.infer<typeof output>): string {
    const stream = traceback ? traceback.join('\n') || `${ename}: ${evalue}` : text;
    if (stream !== undefined) return printed(stream);
    const as = (type: string): string => (type in data ? textOf(data[type]) : '');
    const plain = OBJECT_NAME.test(as('text/plain')) ? '' : as('text/plain');
    const image = this.#imageOf(data);
    // The richest that says anything in words, which is the one that Jupyter shows.
    const words =
      as('text/markdown') ||
      htmlAsMarkdown(this.#withoutInlineImages(as('text/html'))) ||
      as('text/latex') ||
      (as('application/json') && fenced(as('application/json'), 'json'));
    if (image) return [`![Output](${image})`, words].filter(Boolean).join('\n\n');
    if (words) return words;
    const others = Object.keys(data).filter((type) => type !== 'text/plain');
    if (others.length === 0) return printed(as('text/plain'));
    return [plain && printed(plain), note(`output left out: ${others.join(', ')}`)].filter(Boolean).join('\n\n');
  }

  #imageOf(data: z.infer<typeof bundle>): string | undefined {
    const type = IMAGE_TYPES.find((each) => each in data);
    return type && this.#embed(textOf(data[type]), type === 'image/svg+xml' ? 'utf8' : 'base64');
  }

  #withoutInlineImages(text: string): string {
    return text.replace(/data:image\/[\w+]+;base64,([\w+/=]+)/g, (_, data: string) => this.#embed(data, 'base64'));
  }

  #embed(data: string, encoding: BufferEncoding): string {
    // A copy, because a small buffer is a view of a pool, all of which would be posted.
    return this.pictures.addressOf(new Uint8Array(Buffer.from(data, encoding)));
  }
}

export function read(bytes: Uint8Array): DocumentText {
  let parsed: z.infer<typeof notebook>;
  try {
    parsed = notebook.parse(JSON.parse(new TextDecoder().decode(bytes)));
  } catch (cause) {
    throw new Error('This is not a notebook in Jupyter’s format 4.', { cause });
  }
  const language = parsed.metadata?.language_info?.name ?? parsed.metadata?.kernelspec?.language ?? '';
  const writer = new NotebookWriter(language.replace(/[^\w+#-]/g, ''));
  const text = `${parsed.cells.flatMap((each) => writer.cell(each)).join('\n\n')}\n`;
  checkTextLength(text.length);
  return { text, images: writer.pictures.all };
}
