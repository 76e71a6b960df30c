import * as z from 'zod';
import { type Document, parseJsonDocument } from '../config/document';
import { Fault, isRecord, looseName, pickFields, valueAt } from '../base/fields';
import { maskUri } from '../secrets/mask';
import { WORKSPACE } from '../servers/workspace/workspace';

export const SETS_VERSION = 1;
export const SET_LIMITS = {
  sets: 500,
  items: 200,
  nameLength: 100,
  textLength: 2000,
  noteLength: 500,
  fileMegabytes: 1,
};

/** What an item of a set names: a resource, a section of one, or all whose URIs start alike. A file is a resource of the workspace. */
export type SetMember<Source = string> = { readonly server: Source; readonly note?: string | undefined } & (
  | { readonly uri: string; readonly section?: string | undefined; readonly prefix?: undefined }
  | { readonly prefix: string; readonly uri?: undefined; readonly section?: undefined }
);

/** Lines are zero-based. */
export type SetItem = { readonly index: number; readonly line: number } & (
  | { readonly member: SetMember; readonly problem?: undefined }
  | { readonly member?: undefined; readonly problem: string }
);

export interface ParsedSet {
  readonly name: string;
  readonly line: number;
  readonly description?: string | undefined;
  readonly items: readonly SetItem[];
  /** Why the set as a whole cannot be used. */
  readonly problem?: string;
}

export interface ParsedSetFile {
  readonly sets: readonly ParsedSet[];
  readonly problem?: { readonly line: number; readonly message: string };
}

const FIELDS = ['server', 'uri', 'section', 'prefix', 'file', 'note'];

const text = (field: string): z.ZodString =>
  z
    .string(`"${field}" must be text in quotes.`)
    .regex(/\S/, `"${field}" must not be empty.`)
    .max(SET_LIMITS.textLength, `"${field}" may have ${SET_LIMITS.textLength} characters at most.`);

const fieldsSchema = z.object(
  {
    server: text('server').optional(),
    uri: text('uri').optional(),
    section: text('section').optional(),
    prefix: text('prefix').optional(),
    file: text('file').optional(),
    note: z
      .string('"note" must be text in quotes.')
      .max(SET_LIMITS.noteLength, `"note" may have ${SET_LIMITS.noteLength} characters at most.`)
      .optional(),
  },
  'An item must be an object such as { "server": "…", "uri": "…" }.',
);

/** People annotate JSON with keys such as "//" and "$comment". */
const isComment = (key: string): boolean => /^[/_$#]|^(?:comment|description)$/i.test(key);

/** As people write a path: with either slash, and with or without a leading `./`. */
function addressOfFile(written: string): { uri?: string; prefix?: string } {
  const path = written.replaceAll('\\', '/').replace(/^(?:\.\/)+/, '');
  return path === '' || path.endsWith('/') ? { prefix: path } : { uri: path };
}

/** The member that a value names, or a sentence that says why it names none. */
export function parseMember(value: unknown): SetMember | string {
  // A misspelt "section" would otherwise attach the whole document.
  const unknown = Object.keys(isRecord(value) ? value : {}).find(
    (key) => !FIELDS.includes(looseName(key)) && !isComment(key),
  );
  if (unknown !== undefined)
    return `An item has no field "${unknown}". Use "file", or "server" with "uri" or "prefix". It may have a "section" and a "note".`;
  const { data, error } = fieldsSchema.safeParse(pickFields(value, FIELDS));
  if (error) return error.issues[0]?.message ?? 'This item is not valid.';
  const { file, section } = data;
  if (file !== undefined && (data.server ?? data.uri ?? data.prefix) !== undefined) {
    return 'An item with a "file" has no "server", "uri" or "prefix".';
  }
  const { server, uri, prefix } = file === undefined ? data : { server: WORKSPACE.name, ...addressOfFile(file) };
  if (server === undefined) return 'An item needs a "server", or the path of a "file" in this folder.';
  const note = data.note?.trim() || undefined;
  const address = uri ?? prefix ?? '';
  if (maskUri(address) !== address) {
    return `${maskUri(address)} holds credentials, which do not belong in a shared file. Pin it instead.`;
  }
  if (uri !== undefined && prefix === undefined) return { server, uri, section, note };
  if (prefix !== undefined && uri === undefined && section === undefined) return { server, prefix, note };
  if (file !== undefined) return 'A folder has no "section".';
  return 'An item needs either a "uri", with or without a "section", or a "prefix".';
}

export function nameProblem(name: string): string | undefined {
  if (name.trim() === '') return 'A set needs a name.';
  return name.length > SET_LIMITS.nameLength
    ? `A name may have ${SET_LIMITS.nameLength} characters at most.`
    : undefined;
}

function parseSet(name: string, value: unknown, document: Document): ParsedSet {
  const path = ['sets', name];
  const line = document.lineOf(path);
  const broken = (problem: string): ParsedSet => ({ name, line, items: [], problem });
  const values = valueAt(value, 'items');
  const problem = nameProblem(name);
  if (problem) return broken(problem);
  if (!Array.isArray(values)) return broken('A set needs a list of "items" in [ ].');
  if (values.length > SET_LIMITS.items)
    return broken(`A set may have ${SET_LIMITS.items} items at most. Use a "prefix".`);
  const items = values.map((each, index): SetItem => {
    const member = parseMember(each);
    const place = { index, line: document.lineOf([...path, 'items', index]) };
    return typeof member === 'string' ? { ...place, problem: member } : { ...place, member };
  });
  return { name, line, items, description: z.string().safeParse(valueAt(value, 'description')).data };
}

function parseSets(document: Document): ParsedSet[] {
  const { value } = document;
  if (!isRecord(value)) throw new Fault('the file must hold one object in { }');
  const version = Number(valueAt(value, 'version') ?? SETS_VERSION);
  if (version !== SETS_VERSION) {
    const cause =
      version > SETS_VERSION ? 'a later release wrote this file, so update the extension' : '"version" must be 1';
    throw new Fault(cause, document.lineOf(['version']));
  }
  const stray = Object.keys(value).find((key) => !['version', 'sets'].includes(looseName(key)) && !isComment(key));
  const sets = valueAt(value, 'sets') ?? (stray === undefined ? {} : undefined);
  if (!isRecord(sets)) {
    const message = '"sets" must be an object in { }, with the name of each set as a key';
    throw new Fault(message, document.lineOf([stray ?? 'sets']));
  }
  const entries = Object.entries(sets).filter(([name, set]) => isRecord(set) || !isComment(name));
  if (entries.length > SET_LIMITS.sets) throw new Fault(`a file may hold ${SET_LIMITS.sets} sets at most`);
  return entries.map(([name, set]) => parseSet(name, set, document));
}

/** A broken set or item fails alone. Only broken JSON costs the whole file. */
export function parseSetFile(source: string): ParsedSetFile {
  try {
    return { sets: parseSets(parseJsonDocument(source)) };
  } catch (error) {
    const fault = error instanceof RangeError ? new Fault('values are nested too deeply') : error;
    if (!(fault instanceof Fault)) throw fault;
    const line = typeof fault.at === 'number' ? fault.at : 0;
    return { sets: [], problem: { line, message: `Line ${line + 1}: ${fault.message}.` } };
  }
}
