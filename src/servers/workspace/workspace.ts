import { claimName } from '../../base/wording';
import type { ConfiguredServer } from '../../base/configured-server';
import type { Folder, Workspace } from '../../config/machine';

/** The workspace's files, as a source that needs no server. */
export const WORKSPACE: ConfiguredServer = {
  key: '@workspace',
  id: '@workspace',
  name: '@workspace',
  scope: 'workspace',
  source: 'Your files',
  locations: [],
  summary: '',
};

export interface WorkspaceFolder extends Folder {
  /** What the URIs of its files start with: nothing for the only folder, and else its name and a slash. */
  readonly prefix: string;
}

/** None in an untrusted workspace. The command line has the folder whose sets it reads. */
export function workspaceFoldersOf(platform: {
  workspace(): Workspace;
  readonly setFolders?: readonly Folder[];
}): WorkspaceFolder[] {
  const workspace = platform.workspace();
  const folders = workspace.trusted ? (platform.setFolders ?? workspace.folders) : [];
  const taken = new Set<string>();
  return folders.map((folder) => {
    const name = claimName(folder.name.replace(/[/\\]/g, '-'), taken);
    return { ...folder, prefix: folders.length > 1 ? `${name}/` : '' };
  });
}
