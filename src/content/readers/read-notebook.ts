import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import type { MarkdownDocument } from '../../base/jobs';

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
const TEXT_TYPES = ['text/markdown', 'application/json', 'text/plain', 'text/html', 'text/latex'];

function fenced(text: string, language: string): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, { length }) => Math.max(most, length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text.replace(/\n$/, '')}\n${fence}`;
}

const textOf = (value: unknown): string => lines.safeParse(value).data ?? JSON.stringify(value, undefined, 2);

class NotebookWriter {
  readonly images: Uint8Array[] = [];

  constructor(private readonly language: string) {}

  cell({ cell_type: type, source, execution_count: count, outputs, attachments }: z.infer<typeof cell>): string[] {
    if (type === 'markdown') {
      const linked = source
        .replace(/attachment:([^\s)"]+)/g, (link, name: string) => this.#imageOf(attachments?.[name] ?? {}) ?? link)
        .replace(/data:image\/[\w+]+;base64,([\w+/=]+)/g, (_, data: string) =>
          this.#embed(Buffer.from(data, 'base64')),
        );
      return [linked.trimEnd()];
    }
    if (type !== 'code') return [fenced(source, '')];
    const shown = outputs.map((each) => this.#output(each));
    return [`In [${count ?? ' '}]:`, fenced(source, this.language), ...(shown.length > 0 ? ['Out:', ...shown] : [])];
  }

  #output({ text, data = {}, ename = '', evalue = '', traceback }: z.infer<typeof output>): string {
    const printed = traceback ? traceback.join('\n') || `${ename}: ${evalue}` : text;
    if (printed !== undefined) return fenced(stripVTControlCharacters(printed), '');
    const image = this.#imageOf(data);
    if (image) return `![Output](${image})`;
    const type = TEXT_TYPES.find((each) => each in data);
    if (type === undefined) return fenced(`(not included: ${Object.keys(data).join(', ')})`, '');
    return type === 'text/markdown' ? textOf(data[type]) : fenced(stripVTControlCharacters(textOf(data[type])), '');
  }

  #imageOf(data: z.infer<typeof bundle>): string | undefined {
    const type = IMAGE_TYPES.find((each) => each in data);
    return type && this.#embed(Buffer.from(textOf(data[type]), type === 'image/svg+xml' ? 'utf8' : 'base64'));
  }

  #embed(bytes: Uint8Array): string {
    // A copy, because a small buffer is a view of a pool, all of which would be posted.
    this.images.push(new Uint8Array(bytes));
    return `embedded:${this.images.length}`;
  }
}

export function readNotebook(json: string): MarkdownDocument {
  let parsed: z.infer<typeof notebook>;
  try {
    parsed = notebook.parse(JSON.parse(json.replace(/^\ufeff/, '')));
  } catch (cause) {
    throw new Error('This is not a notebook in Jupyter’s format 4.', { cause });
  }
  const language = parsed.metadata?.language_info?.name ?? parsed.metadata?.kernelspec?.language ?? '';
  const writer = new NotebookWriter(language.replace(/[^\w+#-]/g, ''));
  return { text: `${parsed.cells.flatMap((each) => writer.cell(each)).join('\n\n')}\n`, images: writer.images };
}
