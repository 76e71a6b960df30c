import { parseDocument, type Document } from './document';
import { decodeText } from './encoding';
import { parseEntry, type ServerEntry, type EntryContext } from './entry';
import { isEntry } from './entry-schema';
import { Fault, isRecord, valueAt } from '../base/fields';
import type { ConfigFile } from './files';
import type { Format } from './formats';
import { canonicalPath, type Machine } from './machine';

const MAX_SERVERS_PER_FILE = 5000;
const NOTHING_RECOGNISED = 'no servers were recognised in this file; they belong under "servers" or "mcpServers"';

export interface Problem {
  readonly message: string;
  readonly line: number;
}

export type NamedEntry = { readonly name: string; readonly line: number } & (
  { readonly entry: ServerEntry } | { readonly problem: string }
);

/** All that is kept of a file: its servers and its off switches, and what is wrong with it. */
export interface Reading {
  readonly file: ConfigFile;
  readonly entries: readonly NamedEntry[];
  readonly problem?: Problem;
  readonly switchedOffBy?: (name: string, source: string) => string | undefined;
}

function problemOf(error: unknown, lineOf: Document['lineOf']): Problem {
  const fault = error instanceof RangeError ? new Fault('values are nested too deeply') : error;
  if (!(fault instanceof Fault)) throw fault;
  const line = typeof fault.at === 'number' ? fault.at : lineOf(fault.at);
  return { line, message: `Line ${line + 1}: ${fault.message}. Correct it and save the file.` };
}

/** The keys that lead to each part of the document that `file` stands for. A project may stand under several spellings. */
function pathsWithin(
  { value }: Document,
  { within = [], byProject, folder }: ConfigFile,
  machine: Machine,
): (readonly string[])[] {
  if (!byProject || !folder) return [within];
  const projects = valueAt(value, ...within);
  return Object.keys(isRecord(projects) ? projects : {})
    .filter((path) => canonicalPath(machine, path) === canonicalPath(machine, folder.path))
    .map((path) => [...within, path]);
}

function sectionOf(settings: unknown, formats: readonly Format[]): { format: Format; path: string[] } | undefined {
  for (const format of formats) {
    const path = format.sections.map((key) => key.split('.')).find((keys) => valueAt(settings, ...keys) !== undefined);
    if (path) return { format, path };
  }
  const format = formats.find(({ sectionIsOptional }) => sectionIsOptional);
  return format && isRecord(settings) && Object.values(settings).some(isEntry) ? { format, path: [] } : undefined;
}

function byName(servers: readonly unknown[]): Record<string, unknown> {
  return Object.fromEntries(
    servers.map((server, index) => {
      const name = valueAt(server, 'name');
      return [typeof name === 'string' ? name : `server ${index + 1}`, server];
    }),
  );
}

function namedEntry(name: string, value: unknown, context: EntryContext, lineOf: Document['lineOf']): NamedEntry {
  try {
    return { name, line: lineOf([]), entry: parseEntry(value, context) };
  } catch (error) {
    const { line, message } = problemOf(error, lineOf);
    return { name, line, problem: message };
  }
}

/** Undefined where this part has no section for servers. */
function entriesWithin(
  document: Document,
  within: readonly string[],
  file: ConfigFile,
  machine: Machine,
): NamedEntry[] | undefined {
  const settings = valueAt(document.value, ...within);
  const section = sectionOf(settings, file.formats);
  if (!section) return undefined;
  const { format } = section;
  const path = [...within, ...section.path];
  const written = valueAt(settings, ...section.path);
  const servers = format.sectionMayBeList && Array.isArray(written) ? byName(written) : written;
  const refuse = (what: string): Fault => new Fault(`"${path.at(-1) ?? 'servers'}" ${what}`, document.lineOf(path));
  if (!isRecord(servers)) throw refuse('must be an object in { }, with the name of each server as a key');
  if (Object.keys(servers).length > MAX_SERVERS_PER_FILE)
    throw refuse(`may hold ${MAX_SERVERS_PER_FILE} servers at most`);
  const context = { format, platform: machine.platform, inputs: valueAt(settings, 'inputs') };
  // People annotate plain JSON with keys such as "//" and "$comment".
  const isServer = (name: string, value: unknown): boolean =>
    format.hasBuiltInServers ? isEntry(value) : isRecord(value) || !/^[/_$#]/.test(name);
  return Object.entries(servers)
    .filter(([name, value]) => isServer(name, value))
    .map(([name, value]) => namedEntry(name, value, context, (at) => document.lineOf([...path, name, ...at])));
}

/** Apart from the reading, so that the function keeps only these settings alive and not the whole document. */
function offSwitchesOf({ switchedOffBy }: Format, parts: readonly unknown[]): Reading['switchedOffBy'] {
  return switchedOffBy && ((name, source) => parts.map((part) => switchedOffBy(part, name, source)).find(Boolean));
}

function readDocument(document: Document, file: ConfigFile, machine: Machine): Reading {
  if (!isRecord(document.value)) throw new Fault('the file must hold one object in { }');
  const paths = pathsWithin(document, file, machine);
  const sections = paths.map((within) => entriesWithin(document, within, file, machine));
  if (file.required && !sections.some(Boolean)) throw new Fault(NOTHING_RECOGNISED);
  const entries = new Map<string, NamedEntry>();
  for (const named of sections.flatMap((section) => section ?? [])) {
    if (!entries.has(named.name)) entries.set(named.name, named);
  }
  const parts = paths.map((within) => valueAt(document.value, ...within));
  return { file, entries: [...entries.values()], switchedOffBy: offSwitchesOf(file.formats[0], parts) };
}

/** Reads the bytes of one file on disk for each of the `files` that stand for it. */
export function readConfig(files: readonly ConfigFile[], bytes: Uint8Array, machine: Machine): Reading[] {
  let document: Document | undefined;
  return files.map((file) => {
    try {
      document ??= parseDocument(file.path, decodeText(bytes));
      return readDocument(document, file, machine);
    } catch (error) {
      return { file, entries: [], problem: problemOf(error, () => 0) };
    }
  });
}
