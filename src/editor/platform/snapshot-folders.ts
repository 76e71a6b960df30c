import { basename, join } from 'node:path';
import { namesIn } from '../../base/disk';

export function snapshotFolderIn(storage: string): string {
  return join(storage, 'snapshots');
}

/** The snapshot folders of every workspace, so that those of one that is never opened again expire too. */
export async function snapshotFolders(globalStorage: string): Promise<string[]> {
  // Global storage is User/globalStorage/<extension>, and a workspace's is User/workspaceStorage/<id>/<extension>.
  const workspaces = join(globalStorage, '../../workspaceStorage');
  const ids = await namesIn(workspaces);
  return [globalStorage, ...ids.map((id) => join(workspaces, id, basename(globalStorage)))].map(snapshotFolderIn);
}
