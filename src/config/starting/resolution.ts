import { Failure } from '../../base/failure';
import { mapDefinition, type Definition } from '../definition';
import { folderHolding, pathsOf } from '../machine';
import { fill, isFilled, textOf, type Template } from '../interpolation';
import { type ClientValues, clientValues, parseEnvFile, requiredFile, type StartableConfig } from './client-values';
import { knownValue, projectFolder, type Answers, type Surroundings } from './variables';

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
    if (!template || !isFilled(template)) return undefined;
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
