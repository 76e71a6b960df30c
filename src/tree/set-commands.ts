import { relative, sep } from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod';
import type { App } from '../app';
import type { ResourceRequest } from '../delivery/request';
import type { ContextSet, NewMember } from '../sets/set-library';
import { plainLabel } from '../base/escape';
import { Failure } from '../base/failure';
import type { Features } from './features';
import { reportLeftOut } from '../delivery/vscode/reviewer';
import { requestOfRows } from './arguments';
import { parseArgument, registerCommands } from '../editor/commands';
import { isTreeRow, type TreeRow } from './tree-row';
import { openAtLine } from '../editor/open-file';
import { choose } from '../editor/quick-input';
import { membersOf, setOption } from '../sets/vscode/set-editor';
import { setUser } from '../sets/vscode/set-user';

const setArgument = z.object({ name: z.string() });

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

/** A file or a folder of the Explorer. */
async function memberOfFile({ sets, registry }: Pick<App, 'sets' | 'registry'>, file: vscode.Uri): Promise<NewMember> {
  const holder = vscode.workspace.getWorkspaceFolder(file)?.uri.fsPath;
  const folder = sets.places.find((place) => place.folder?.path === holder)?.folder;
  const server = registry.workspace;
  if (!folder || !server) throw new Failure('denied', 'A set can hold only the files of a trusted workspace folder.');
  const path = relative(folder.path, file.fsPath).split(sep).join('/');
  const isFolder = ((await vscode.workspace.fs.stat(file)).type & vscode.FileType.Directory) !== 0;
  return isFolder ? { server, prefix: folder.prefix + (path && `${path}/`) } : { server, uri: folder.prefix + path };
}

export function registerSetCommands(app: App, { attacher, given, setEditor }: Features): vscode.Disposable {
  const { setReader, history } = app;

  /** A folder stays a prefix, so that it takes in what the server adds later. */
  const membersOfRow = async (row: TreeRow): Promise<NewMember[]> => {
    if (row.type === 'part' && row.prefix !== undefined) return [{ server: row.server, prefix: row.prefix }];
    const { targets, leftOut = [] } = await requestOfRows([row], setUser('Read'));
    void reportLeftOut(leftOut);
    return targets.flatMap(membersOf);
  };

  const addFiles = async (files: readonly vscode.Uri[]): Promise<void> => {
    const members = await Promise.all(files.map((file) => memberOfFile(app, file)));
    const [only] = members;
    const isOneFile = only?.uri !== undefined && members.length === 1;
    await (isOneFile ? setEditor.addTargets([{ ...only, mayRunLookup: true }]) : setEditor.add(members));
  };

  /** From the palette: the last attachment, or the pins. */
  const pickWhatToSave = async (): Promise<ResourceRequest> => {
    const last = history.list.items.find(({ by, isDifference }) => by === 'user' && !isDifference);
    if (!last) return setReader.requestForPins();
    const options = [
      { label: '$(attach) The last attachment', description: plainLabel(last.title), value: true },
      { label: '$(pinned) The pins', value: false },
    ];
    const isLast = app.bookmarks.pins.items.length === 0 || (await choose(options, { title: 'Save as Set' }));
    return isLast ? history.requestFor(last) : setReader.requestForPins();
  };

  return registerCommands({
    async attachSet(argument) {
      const name = argument === undefined ? undefined : parseArgument(setArgument, argument, '{ "name": "…" }').name;
      await attacher.attach(await setReader.requestFor(await pickSet(app, name), setUser('Attach')));
    },
    async addToSet(row, selection) {
      const rows = given.rows([row, selection]);
      if (row instanceof vscode.Uri) {
        const selected = [selection].flat().filter((each) => each instanceof vscode.Uri);
        await addFiles(selected.length > 0 ? selected : [row]);
      } else if (rows.length <= 1 && !rows.some((each) => 'prefix' in each)) {
        await setEditor.addTargets(await given.targets('Add to Set', rows));
      } else {
        const members: NewMember[] = [];
        for (const each of rows) members.push(...(await membersOfRow(each)));
        await setEditor.add(members);
      }
    },
    async saveAsSet(...args) {
      const request = args[0] === undefined ? pickWhatToSave() : given.request('Save as Set', args, setUser('Read'));
      await setEditor.save(await request);
    },
    renameSet: (row) => setEditor.rename(setRow(row).set),
    async removeFromSet(row, selection) {
      const { set, type } = setRow(row);
      const items = given
        .rows([row, selection])
        .flatMap((each) => (each.type === 'setItem' && each.set.key === set.key ? each.item : []));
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
