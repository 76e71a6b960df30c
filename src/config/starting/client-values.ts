import { parse as parseEnv } from 'dotenv';
import { Failure, messageOf } from '../../base/failure';
import { referencesIn } from '../definition';
import { decodeText } from '../encoding';
import type { ServerEntry } from '../entry';
import type { Reference } from '../interpolation';
import { baseFolder, inheritedVariable, pathsOf } from '../machine';
import type { ServerConfig } from '../server-configs';
import { type Answers, projectFolder, type Surroundings } from './variables';

// The values that a server's own client would supply: its variables, its env files and the files that a definition names.

export type StartableConfig = ServerConfig & { readonly entry: ServerEntry };

export interface ClientValues {
  /** By their variable as it is written. */
  readonly values: Answers;
  /** Where they were looked for. */
  readonly files: readonly string[];
}

export function parseEnvFile(bytes: Uint8Array): Record<string, string> {
  // The default parser is a regular expression that takes quadratic time on blank lines.
  return parseEnv(decodeText(bytes), { fast: true });
}

/** What the client sets for each program that it runs for this server. */
export function clientVariables({ entry, folder }: StartableConfig, { workspace }: Surroundings): Answers {
  const project = projectFolder(folder, workspace);
  const name = entry.format.projectVariable;
  return project && name ? { [name]: project.path } : {};
}

function envFilesOf({ entry, folder }: StartableConfig, { machine, workspace }: Surroundings): string[] {
  const { envFiles } = entry.format;
  if (!envFiles) return [];
  const starts = [projectFolder(folder, workspace)?.path ?? [], baseFolder(machine, envFiles.homeVariable)].flat();
  return starts.flatMap((start) => envFiles.names.map((name) => pathsOf(machine).resolve(start, name)));
}

/** The values of the environment variables that the editor has not, or that the client sets anew. */
async function variablesFor(config: StartableConfig, surroundings: Surroundings): Promise<ClientValues> {
  const own = new Map(Object.entries(clientVariables(config, surroundings)));
  const references = referencesIn(config.entry.definition).filter(
    ({ kind, name }) =>
      kind === 'env' && (own.has(name) || inheritedVariable(surroundings.machine, name) === undefined),
  );
  const files = references.length > 0 ? envFilesOf(config, surroundings) : [];
  for (const file of files) {
    // As in the client, one that cannot be read is passed over: `.env` is often a folder. The row names what is unset.
    const bytes = await surroundings.readFile(file).catch(() => undefined);
    for (const [name, value] of Object.entries(bytes ? parseEnvFile(bytes) : {}))
      if (!own.has(name)) own.set(name, value);
  }
  const values: Record<string, string> = {};
  for (const { name, written } of references) {
    const value = own.get(name);
    if (value !== undefined) values[written] = value;
  }
  return { values, files };
}

/** `kind` is what the file is called in a failure. */
export async function requiredFile(kind: string, path: string, { readFile }: Surroundings): Promise<Uint8Array> {
  const refuse = (reason: string): Failure => new Failure('unavailable', `Cannot use the ${kind} ${path}. ${reason}`);
  const bytes = await readFile(path).catch((error: unknown) => {
    throw refuse(messageOf(error));
  });
  if (bytes) return bytes;
  throw refuse('It does not exist. Create it, or correct the server that names it.');
}

export async function clientValues(config: StartableConfig, surroundings: Surroundings): Promise<ClientValues> {
  const { machine } = surroundings;
  const paths = pathsOf(machine);
  const variables = await variablesFor(config, surroundings);
  const values = { ...variables.values };
  const files = [...variables.files];
  for (const { kind, name, written } of referencesIn(config.entry.definition)) {
    if (kind !== 'file') continue;
    const start = /^~[/\\]/.test(name) ? machine.home : paths.dirname(config.server.locations[0]?.file ?? '');
    const path = paths.resolve(start, name.replace(/^~[/\\]/, ''));
    values[written] = decodeText(await requiredFile('file', path, surroundings)).trim();
    files.push(path);
  }
  return { values, files };
}

/** A bare `$name` that stays as written may be meant for the program. */
function wouldBeMissed(reference: Reference): boolean {
  if (reference.kind !== 'env' || reference.fallback !== undefined) return false;
  return reference.whenUnset !== 'keep' || reference.written.includes('{');
}

/** The variables that a definition uses and that have no value, with the files that could set them. A client may pass on as empty one that it lacks. */
export async function unsetVariables(
  config: StartableConfig,
  surroundings: Surroundings,
): Promise<{ names: string[]; files: readonly string[] }> {
  const { values, files } = await variablesFor(config, surroundings);
  const unset = referencesIn(config.entry.definition)
    .filter(wouldBeMissed)
    .filter(({ name, written }) => !(values[written] ?? inheritedVariable(surroundings.machine, name)));
  return { names: [...new Set(unset.map(({ name }) => name))], files };
}
