import { isYaml } from './document';
import { digestOf } from '../base/json-digest';
import { FORMATS } from './formats';
import { canonicalPath, folderHolding, pathsOf, type Folder, type Machine, type Workspace } from './machine';
import { basesOf, SOURCES, type FileLocation } from './sources';

/** A place to look for servers on this machine. One file on disk can be several. */
export interface ConfigFile extends Omit<FileLocation, 'base'> {
  readonly source: string;
  readonly scope: 'user' | 'workspace';
  /** The workspace folder that its servers belong to. */
  readonly folder?: Folder;
  /** The user named it, so its absence is a fault. */
  readonly required?: boolean;
}

export interface Search {
  readonly machine: Machine;
  readonly workspace: Workspace;
  /** The editor's `User` folder. */
  readonly editorFolder: string;
  readonly sourcesOff: readonly string[];
  readonly additionalFiles: readonly string[];
}

function inFolder(file: ConfigFile, folder: Folder, { file: workspaceFile, folders }: Workspace): ConfigFile {
  if (!workspaceFile && folders.length === 1) return { ...file, folder };
  const nameOf = ({ name }: Folder): string => name.replace(/[^\p{L}\p{N}._-]+/gu, '-');
  const isShared = folders.filter((other) => nameOf(other) === nameOf(folder)).length > 1;
  const slug = `${file.slug}:${nameOf(folder)}${isShared ? `~${digestOf(folder.path).slice(0, 6)}` : ''}`;
  return { ...file, folder, slug, label: `${file.label} (${folder.name})` };
}

function filesAt({ base, ...place }: FileLocation, source: string, search: Search): ConfigFile[] {
  const { machine, workspace } = search;
  const scope = base === 'folder' || base === 'workspaceFile' ? 'workspace' : 'user';
  const under = (start: string): ConfigFile => {
    return { ...place, source, scope, path: pathsOf(machine).resolve(machine.home, start, place.path) };
  };
  if (base === 'folder') return workspace.folders.map((folder) => inFolder(under(folder.path), folder, workspace));
  const start = basesOf(machine, workspace, search.editorFolder)[base];
  if (start === undefined) return [];
  return place.byProject
    ? workspace.folders.map((folder) => inFolder(under(start), folder, workspace))
    : [under(start)];
}

function additionalFile(written: string, { machine, workspace }: Search): ConfigFile {
  const paths = pathsOf(machine);
  const path = paths.resolve(machine.home, written.trim().replace(/^~[/\\]/, ''));
  const folder = folderHolding(machine, workspace, path);
  return {
    source: path,
    slug: `file:${digestOf(path).slice(0, 6)}`,
    label: paths.join(paths.basename(paths.dirname(path)), paths.basename(path)),
    path,
    formats: isYaml(path)
      ? [FORMATS.continue]
      : [FORMATS.portable, FORMATS.vscode, FORMATS.codex, FORMATS.zed, FORMATS.openCode],
    // Whoever can change the workspace can change this file.
    scope: folder ? 'workspace' : 'user',
    folder,
    required: true,
  };
}

export function configFiles(search: Search): ConfigFile[] {
  const pathOf = ({ path }: ConfigFile): string => canonicalPath(search.machine, path);
  const known = SOURCES.flatMap(({ id, places }) => places.flatMap((place) => filesAt(place, id, search)));
  // With the home folder open, some of the user's files are where a workspace keeps its own.
  const userPaths = new Set(known.filter(({ scope }) => scope === 'user').map(pathOf));
  const files = known.filter(
    (file) => !search.sourcesOff.includes(file.source) && (file.scope === 'user' || !userPaths.has(pathOf(file))),
  );
  for (const written of search.additionalFiles.filter((path) => path.trim())) {
    const file = additionalFile(written, search);
    if (!files.some((other) => pathOf(other) === pathOf(file))) files.push(file);
  }
  return files;
}

/** The files that a place which is a folder stands for, given the names in it. */
export function filesInFolder(place: ConfigFile, names: readonly string[], machine: Machine): ConfigFile[] {
  return names
    .filter((name) => /\.(?:json|ya?ml)$/i.test(name))
    .toSorted()
    .map((name) => ({
      ...place,
      isFolder: false,
      slug: `${place.slug}:${encodeURIComponent(name)}`,
      path: pathsOf(machine).join(place.path, name),
    }));
}
