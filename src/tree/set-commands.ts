import * as vscode from 'vscode';
import * as z from 'zod';
import type { App } from '../app';
import type { ResourceRequest } from '../delivery/request';
import type { ContextSet, NewMember } from '../sets/set-library';
import { attachmentIn } from '../delivery/vscode/attachment-commands';
import { plainMessage } from '../base/escape';
import { Failure } from '../base/failure';
import type { Attacher } from '../delivery/vscode/attacher';
import { reportLeftOut } from '../delivery/vscode/reviewer';
import { rowsIn, targetsOfRows } from './arguments';
import { parseArgument, registerCommands } from '../editor/commands';
import type { Previews } from '../preview/vscode/previews';
import { pickResource } from '../search/vscode/picker';
import { isTreeRow, type TreeRow } from './tree-row';
import { openAtLine } from '../editor/open-file';
import { whileShowingProgress } from '../editor/progress';
import { choose } from '../editor/quick-input';
import { membersOf, type SetEditor, setOption } from '../sets/vscode/set-editor';
import { setUser } from '../sets/vscode/set-user';

const setArgument = z.object({ name: z.string() });

interface Features {
  readonly attacher: Attacher;
  readonly previews: Previews;
  readonly setEditor: SetEditor;
}

/** The set of that name. It asks without a name, and where several folders have one. */
export async function pickSet({ sets }: Pick<App, 'sets'>, name: string | undefined): Promise<ContextSet> {
  const found = name === undefined ? await sets.all() : await sets.named(name);
  const [first] = found;
  if (!first) throw new Failure('not-found', 'There are no sets yet. Choose Add to Set on a resource to make one.');
  if (name !== undefined && found.length === 1) return first;
  return choose(found.map(setOption), { title: 'Attach Set' });
}

function setRow(row: unknown): Extract<TreeRow, { set: ContextSet }> {
  if (isTreeRow(row) && 'set' in row) return row;
  throw new Failure('not-found', 'Choose this on a set in the MCP Resources view.');
}

export function registerSetCommands(
  app: Pick<App, 'sets' | 'setReader' | 'history' | 'registry' | 'bookmarks' | 'uriSecrets' | 'rememberedLists'>,
  { attacher, previews, setEditor }: Features,
): vscode.Disposable {
  const { setReader, history } = app;

  /** A folder stays a prefix, so that it takes in what the server adds later. */
  const membersOfRow = async (row: TreeRow): Promise<NewMember[]> =>
    row.type === 'branch' && row.node.type === 'folder'
      ? [{ server: row.server, prefix: row.node.prefix }]
      : (await targetsOfRows(app, [row])).flatMap(membersOf);

  const saveAsSet = async ({ targets, leftOut = [], fit }: ResourceRequest): Promise<void> => {
    if (leftOut.length > 0) void reportLeftOut(leftOut, 'Left out', targets.length === 0);
    if (targets.length === 0) return;
    await setEditor.saveAsNew(targets.flatMap(membersOf));
    const note =
      'A set names whole resources and sections, so it has all of each resource of which you attached a part.';
    if (fit) void vscode.window.showInformationMessage(plainMessage(note));
  };

  return registerCommands({
    async attachSet(argument) {
      const name = argument === undefined ? undefined : parseArgument(setArgument, argument, '{ "name": "…" }').name;
      await attacher.attach(await setReader.requestFor(await pickSet(app, name), setUser('Attach')));
    },
    async addToSet(row, selection) {
      const rows = rowsIn(row, selection);
      if (rows.length === 0) {
        await setEditor.addTargets([previews.active?.target ?? (await pickResource(app, { title: 'Add to Set' }))]);
      } else if (rows.length === 1 && rows[0]?.type !== 'branch') {
        await setEditor.addTargets(await targetsOfRows(app, rows));
      } else {
        const members: NewMember[] = [];
        for (const each of rows) members.push(...(await membersOfRow(each)));
        await setEditor.add(members);
      }
    },
    async saveAsSet(argument) {
      const record = attachmentIn(history, argument);
      await saveAsSet(await (record ? history.requestFor(record) : setReader.requestForPins(whileShowingProgress)));
    },
    renameSet: (row) => setEditor.rename(setRow(row).set),
    async removeFromSet(row, selection) {
      const { set, type } = setRow(row);
      const items = rowsIn(row, selection).flatMap((each) =>
        each.type === 'setItem' && each.set.key === set.key ? each.item : [],
      );
      await (type === 'set' ? setEditor.remove(set) : setEditor.removeItems(set, items));
    },
    async editSet(row) {
      if (isTreeRow(row) && row.type === 'setFile')
        return openAtLine({ file: row.file.path, line: row.file.problem?.line ?? 0 });
      const own = setRow(row);
      await openAtLine({ file: own.set.path, line: own.type === 'setItem' ? own.item.line : own.set.line });
    },
  });
}
