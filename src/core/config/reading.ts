import { parseJsonDocument, parseTomlDocument, type Document } from './document';
import { decodeText } from './encoding';
import { parseEntry, type Entry, type EntryContext } from './entry';
import { Fault, isRecord, valueAt } from './fields';
import type { ConfigFile } from './files';
import type { Format } from './formats';
import { canonicalPath, type Machine } from './machine';

const MAX_SERVERS_PER_FILE = 5000;

export interface Problem {
  readonly message: string;
  readonly line: number;
}

export type NamedEntry = { readonly name: string; readonly line: number } & (
  { readonly entry: Entry } | { readonly problem: string }
);

/** All that is kept of a file: its servers and its off switches, or what is wrong with it. */
export interface Reading {
  readonly file: ConfigFile;
  readonly entries: readonly NamedEntry[];
  readonly problem?: Problem;
  readonly switchedOffBy?: (name: string) => string | undefined;
}

function problemOf(error: unknown, lineOf: Document['lineOf']): Problem {
  const fault = error instanceof RangeError ? new Fault('values are nested too deeply') : error;
  if (!(fault instanceof Fault)) throw fault;
  const line = typeof fault.at === 'number' ? fault.at : lineOf(fault.at);
  return { line, message: `Line ${line + 1}: ${fault.message}. Correct it and save the file.` };
}

/** The keys that lead to the part of the document that `file` stands for. */
function pathWithin(
  { value }: Document,
  { within = [], byProject, folder }: ConfigFile,
  machine: Machine,
): readonly string[] {
  const projects = valueAt(value, ...within);
  if (!byProject || !folder || !isRecord(projects)) return within;
  const own = Object.keys(projects).filter(
    (path) => canonicalPath(machine, path) === canonicalPath(machine, folder.path),
  );
  return [...within, ...own.slice(0, 1)];
}

function sectionOf(settings: unknown, formats: readonly Format[]): { format: Format; path: string[] } | undefined {
  for (const format of formats) {
    const section = format.sections.find((key) => valueAt(settings, key) !== undefined);
    if (section) return { format, path: [section] };
  }
  const format = formats.find(({ sectionIsOptional }) => sectionIsOptional);
  const isServer = (value: unknown): boolean => (valueAt(value, 'command') ?? valueAt(value, 'url')) !== undefined;
  return format && isRecord(settings) && Object.values(settings).some(isServer) ? { format, path: [] } : undefined;
}

function namedEntry(name: string, value: unknown, context: EntryContext, lineOf: Document['lineOf']): NamedEntry {
  try {
    return { name, line: lineOf([]), entry: parseEntry(value, context) };
  } catch (error) {
    const { line, message } = problemOf(error, lineOf);
    return { name, line, problem: message };
  }
}

function readDocument(document: Document, file: ConfigFile, machine: Machine): Reading {
  if (!isRecord(document.value)) throw new Fault('the file must hold one object in { }');
  const within = pathWithin(document, file, machine);
  const settings = valueAt(document.value, ...within);
  const switchedOffBy = file.formats[0].switchedOffBy?.bind(undefined, settings);
  const section = sectionOf(settings, file.formats);
  if (!section) return { file, entries: [], switchedOffBy };

  const path = [...within, ...section.path];
  const servers = valueAt(settings, ...section.path);
  const refuse = (what: string): Fault => new Fault(`"${path.at(-1) ?? 'servers'}" ${what}`, document.lineOf(path));
  if (!isRecord(servers)) throw refuse('must be an object in { }, with the name of each server as a key');
  if (Object.keys(servers).length > MAX_SERVERS_PER_FILE)
    throw refuse(`may hold ${MAX_SERVERS_PER_FILE} servers at most`);
  const context = { format: section.format, platform: machine.platform, inputs: valueAt(settings, 'inputs') };
  const entries = Object.entries(servers)
    // People annotate plain JSON with keys such as "//" and "$comment".
    .filter(([name, value]) => isRecord(value) || !/^[/_$#]/.test(name))
    .map(([name, value]) => namedEntry(name, value, context, (at) => document.lineOf([...path, name, ...at])));
  return { file, entries, switchedOffBy };
}

/** Reads the bytes of one file on disk for each of the `files` that stand for it. */
export function readConfig(files: readonly ConfigFile[], bytes: Uint8Array, machine: Machine): Reading[] {
  let document: Document | undefined;
  return files.map((file) => {
    try {
      document ??= (/\.toml$/i.test(file.path) ? parseTomlDocument : parseJsonDocument)(decodeText(bytes));
      return readDocument(document, file, machine);
    } catch (error) {
      return { file, entries: [], problem: problemOf(error, () => 0) };
    }
  });
}
