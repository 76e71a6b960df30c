import { Failure } from '../../base/failure';
import { inheritedVariable, pathsOf, type Folder, type Machine, type Workspace } from '../machine';
import type { Reference } from '../interpolation';
import type { SettingsSource } from '../settings';

/** Everything outside its file that a definition can draw on. */
export interface Surroundings {
  readonly machine: Machine;
  readonly workspace: Workspace;
  readonly settings: SettingsSource;
  /** Undefined for a file that does not exist. Rejects with the reason for one that cannot be read. */
  readonly readFile: (path: string) => Promise<Uint8Array | undefined>;
}

/** In an untrusted workspace, only the user's own settings count. */
export function settingIn({ settings, workspace }: Surroundings, key: string, folder?: Folder): unknown {
  return workspace.trusted ? settings.get(key, folder) : settings.getOwn(key);
}

/** The values of inputs and commands, by their variable as it is written. */
export type Answers = Readonly<Record<string, string>>;

/** The folder that `${workspaceFolder}` means, and that relative paths start from. */
export function projectFolder(own: Folder | undefined, { trusted, folders }: Workspace): Folder | undefined {
  return trusted ? (own ?? folders[0]) : undefined;
}

function folderFor({ name, written }: Reference, own: Folder | undefined, workspace: Workspace): Folder {
  const folder = name ? workspace.folders.find((other) => other.name === name) : projectFolder(own, workspace);
  if (folder && workspace.trusted) return folder;
  const remedy = name ? `Add a folder named "${name}" to the workspace.` : 'Open a folder.';
  throw new Failure('unavailable', `This server uses ${written}, which has no value in this window. ${remedy}`);
}

function settingFor({ name, written }: Reference, own: Folder | undefined, surroundings: Surroundings): string {
  const value = settingIn(surroundings, name, projectFolder(own, surroundings.workspace));
  if (typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean') return String(value);
  throw new Failure('unavailable', `This server uses ${written}. Give that setting a text or a number.`);
}

function environmentFor(reference: Reference & { kind: 'env' }, machine: Machine): string {
  const value = inheritedVariable(machine, reference.name) ?? reference.fallback;
  if (value !== undefined) return value;
  if (reference.whenUnset !== 'fail') return reference.whenUnset === 'keep' ? reference.written : '';
  throw new Failure('unavailable', `This server needs the variable ${reference.name}. Set it and restart the editor.`);
}

/** The value of a variable that takes no question, reads no file and runs nothing; undefined for the others. */
export function knownValue(
  reference: Reference,
  own: Folder | undefined,
  surroundings: Surroundings,
): string | undefined {
  const { machine, workspace } = surroundings;
  switch (reference.kind) {
    case 'env':
      return environmentFor(reference, machine);
    case 'config':
      return settingFor(reference, own, surroundings);
    case 'folder':
      return folderFor(reference, own, workspace).path;
    case 'folderName':
      return pathsOf(machine).basename(folderFor(reference, own, workspace).path);
    case 'home':
      return machine.home;
    case 'separator':
      return pathsOf(machine).sep;
    case 'file':
    case 'input':
    case 'command':
      return undefined;
  }
}
