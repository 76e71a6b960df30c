import { parse as parseEnv } from 'dotenv';
import { Failure, messageOf } from '../../base/failure';
import { type Definition, mapDefinition, referencesIn } from '../definition';
import { baseFolder, folderHolding, inheritedVariable, pathsOf } from '../machine';
import { fill, type Reference, type Template, textOf } from '../interpolation';
import { decodeText } from '../encoding';
import type { ServerEntry } from '../entry';
import type { ServerConfig } from '../server-configs';
import { type Answers, knownValue, projectFolder, type Surroundings } from './variables';

export type StartableConfig = ServerConfig & { readonly entry: ServerEntry };

/** What a server's own client would supply: its variables, its env files and the files that a definition names. */
interface ClientValues {
  /** By their variable as it is written. */
  readonly values: Answers;
  /** Where they were looked for. */
  readonly files: readonly string[];
}

function parseEnvFile(bytes: Uint8Array): Record<string, string> {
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
async function requiredFile(kind: string, path: string, { readFile }: Surroundings): Promise<Uint8Array> {
  const refuse = (reason: string): Failure => new Failure('unavailable', `Cannot use the ${kind} ${path}. ${reason}`);
  const bytes = await readFile(path).catch((error: unknown) => {
    throw refuse(messageOf(error));
  });
  if (bytes) return bytes;
  throw refuse('It does not exist. Create it, or correct the server that names it.');
}

async function clientValues(config: StartableConfig, surroundings: Surroundings): Promise<ClientValues> {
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

/** A definition with all that is known so far filled in. Getting one asks nothing and runs nothing. */
export interface Resolution {
  readonly definition: Definition;
  /** Where its program or header helper runs. Undefined if it has neither, or while that waits for an answer. */
  readonly cwd?: string;
  readonly envFile?: { readonly path: string; readonly values: Readonly<Record<string, string>> };
  /** Undefined where it reads no file but its env file. */
  readonly fromFiles?: ClientValues;
}

async function readEnvFile(path: string, surroundings: Surroundings): Promise<Resolution['envFile']> {
  const values = parseEnvFile(await requiredFile('env file', path, surroundings));
  const [garbled] = Object.entries(values).find(([, value]) => /[\0\ufffd]/.test(value)) ?? [];
  if (garbled === undefined) return { path, values };
  const reason = `The value of ${garbled} is not UTF-8. Save the file as UTF-8.`;
  throw new Failure('unavailable', `Cannot use the env file ${path}. ${reason}`);
}

export async function resolve(
  config: StartableConfig,
  answers: Answers,
  surroundings: Surroundings,
): Promise<Resolution> {
  const { entry, folder } = config;
  const { machine, workspace } = surroundings;
  const supplied = await clientValues(config, surroundings);
  const fromFiles = supplied.files.length > 0 ? supplied : undefined;
  const definition = mapDefinition(entry.definition, (template) =>
    fill(
      template,
      (reference) =>
        supplied.values[reference.written] ?? knownValue(reference, folder, surroundings) ?? answers[reference.written],
    ),
  );
  const base = (entry.format.startsAtHome ? undefined : projectFolder(folder, workspace)?.path) ?? machine.home;
  if (definition.transport !== 'stdio') return { definition, fromFiles, cwd: definition.headersHelper && base };

  const absolute = (template: Template | undefined, field: string): string | undefined => {
    if (!template || template.some((part) => typeof part !== 'string')) return undefined;
    const paths = pathsOf(machine);
    const path = paths.resolve(base, textOf(template));
    const startsInWorkspace = !paths.isAbsolute(textOf(template)) && !entry.format.startsAtHome;
    if (workspace.trusted || !(startsInWorkspace || folderHolding(machine, workspace, path))) return path;
    const remedy = 'Run "Manage Workspace Trust" to use it.';
    throw new Failure('denied', `The "${field}" of this server is in the workspace, which is not trusted. ${remedy}`);
  };
  const cwd = definition.cwd ? absolute(definition.cwd, 'cwd') : base;
  const path = absolute(definition.envFile, 'envFile');
  const envFile = path === undefined ? undefined : await readEnvFile(path, surroundings);
  return { definition, fromFiles, cwd, envFile };
}
