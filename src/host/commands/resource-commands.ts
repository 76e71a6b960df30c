import type * as vscode from 'vscode';
import * as z from 'zod';
import { Failure } from '../../core/model/failure';
import { parseArgument, rowsIn, targetsOfArgument, targetsOfRows } from './arguments';
import { registerCommands } from './register';
import { fillTemplate } from '../ui/fill-template';
import type { Previews } from '../preview/previews';
import type { ResourceActions } from './resource-actions';
import { pickResource } from '../search/picker';
import type { App } from '../../app/app';
import { bookmarkOf, refOf, storedRefOf, type Target } from '../../app/target';
import { isTreeRow } from '../tree/tree-row';
import type { ResourceTree } from '../tree/tree';

const template = z.object({ server: z.string(), uriTemplate: z.string() });

interface Features {
  readonly previews: Previews;
  readonly tree: ResourceTree;
  readonly actions: ResourceActions;
}

function nonEmpty(targets: Target[]): [Target, ...Target[]] {
  const [first, ...rest] = targets;
  if (!first) throw new Failure('not-found', 'There are no resources in what was chosen.');
  return [first, ...rest];
}

export function registerResourceCommands(
  app: Pick<App, 'registry' | 'bookmarks' | 'uriSecrets' | 'watched'>,
  { previews, tree, actions }: Features,
): vscode.Disposable {
  const { bookmarks, registry, uriSecrets, watched } = app;

  /** For a public command: its argument, or the rows, or what the user picks. */
  const named = async (title: string, [argument, selection]: unknown[]): Promise<[Target, ...Target[]]> => {
    if (argument === undefined) return [await pickResource(app, { title })];
    return nonEmpty(
      await (isTreeRow(argument) ? targetsOfRows(app, rowsIn(argument, selection)) : targetsOfArgument(app, argument)),
    );
  };
  /** For the others: the rows, or the active preview, or what the user picks. A key in the tree passes `"tree"`. */
  const atHand = async (title: string, [argument, selection]: unknown[]): Promise<[Target, ...Target[]]> => {
    const rows = argument === 'tree' ? tree.selection : rowsIn(argument, selection);
    if (rows.length > 0) return nonEmpty(await targetsOfRows(app, rows));
    return [previews.active?.target ?? (await pickResource(app, { title }))];
  };
  const pins = async (): Promise<Target[]> => nonEmpty(await targetsOfRows(app, [{ type: 'pins' }]));

  return registerCommands({
    async open(argument) {
      const [target] = await named('Open Resource', [argument]);
      await previews.open(target, { preserveFocus: isTreeRow(argument) });
    },
    async search() {
      const attach = (target: Target): Promise<void> => actions.attach([target]);
      await previews.open(await pickResource(app, { title: 'Search MCP Resources', attach }));
    },
    async fillTemplate(argument) {
      if (argument === undefined)
        return previews.open(await pickResource(app, { title: 'Fill Template', only: 'templates' }));
      const { server: reference, uriTemplate } = parseArgument(
        template,
        argument,
        '{ "server": "…", "uriTemplate": "…" }',
      );
      const server = await registry.find(reference);
      await previews.open({ server, ...(await fillTemplate(server, { uriTemplate, values: new Map() }, bookmarks)) });
    },
    attach: async (...args) => actions.attach(await named('Attach to Chat', args)),
    attachCurrent: async (...args) => actions.attach(await atHand('Attach to Chat', args)),
    attachPart: async (...args) => actions.attach(await atHand('Attach a Part', args), { choosePart: true }),
    attachPins: async () => actions.attach(await pins(), { refresh: true }),
    copyWithProvenance: async (...args) => actions.copyWithProvenance(await atHand('Copy with Provenance', args)),
    copyUri: async (...args) => actions.copyUri(await atHand('Copy URI', args)),
    copyContent: async (row) => actions.copyContent((await atHand('Copy Content', [row]))[0]),
    openInEditor: async (row) => actions.openInEditor((await atHand('Open in Editor', [row]))[0]),
    saveAs: async (...args) => actions.saveAs(await atHand('Save As', args)),
    comparePrevious: async (row) => actions.comparePrevious((await atHand('Compare with Previous Version', [row]))[0]),
    async compare(...args) {
      const [target, other] = await atHand('Compare', args);
      await actions.compare(target, other);
    },
    keepOpen: () => previews.active?.keep(),
    async pin(...args) {
      await bookmarks.pin(
        await Promise.all((await atHand('Pin', args)).map((target) => bookmarkOf(uriSecrets, target))),
      );
    },
    async unpin(...args) {
      // A pin whose server is gone has no target, but must still come off.
      const pinned = rowsIn(args[0], args[1]).flatMap((row) => (row.type === 'pin' ? [row.pin.ref] : []));
      const refs =
        pinned.length > 0
          ? pinned
          : await Promise.all((await atHand('Unpin', args)).map((target) => storedRefOf(uriSecrets, target)));
      await bookmarks.unpin(refs);
    },
    async watch(...args) {
      for (const { server, uri } of await atHand('Watch', args)) await watched.start(server, uri);
    },
    async unwatch(...args) {
      for (const target of await atHand('Stop Watching', args)) watched.stop(refOf(target));
    },
  });
}
