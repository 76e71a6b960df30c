import * as vscode from 'vscode';
import * as z from 'zod';
import type { Request } from '../delivery/deliver';
import type { ContextSet } from '../sets/set-library';
import { sectionNamed } from '../content/excerpts';
import type { Presentation } from '../preview/vscode/preview';
import { pickSet } from './set-commands';
import { setUser } from '../sets/vscode/set-user';
import { whileShowingProgress } from '../editor/progress';
import { Failure } from '../base/failure';
import { parseArgument, requestOfRows, rowsIn, targetsOfArgument, targetsOfRows } from './arguments';
import { registerCommands } from '../editor/commands';
import { fillTemplate } from '../editor/fill-template';
import type { Previews } from '../preview/vscode/previews';
import type { ResourceActions } from './resource-actions';
import { pickResource, searchResources } from '../search/vscode/picker';
import type { App } from '../app';
import { refOf, storedRefOf, type Target } from '../servers/target';
import { isTreeRow } from './tree-row';
import type { ResourceTree } from './tree';

const setArgument = z.object({ set: z.string() });
const template = z.object({ server: z.string(), uriTemplate: z.string() });

interface Features {
  readonly previews: Previews;
  readonly tree: ResourceTree;
  readonly actions: ResourceActions;
}

function nonEmpty(targets: readonly Target[]): [Target, ...Target[]] {
  const [first, ...rest] = targets;
  if (!first) throw new Failure('not-found', 'There are no resources in what was chosen.');
  return [first, ...rest];
}

export function registerResourceCommands(
  app: Pick<App, 'registry' | 'bookmarks' | 'uriSecrets' | 'watched' | 'rememberedLists' | 'sets' | 'setReader'>,
  { previews, tree, actions }: Features,
): vscode.Disposable {
  const { bookmarks, registry, uriSecrets, watched, sets, setReader } = app;

  /** For a public command: its argument, or the rows, or what the user picks. */
  const named = async (title: string, [argument, selection]: unknown[]): Promise<[Target, ...Target[]]> => {
    if (argument === undefined) return [await pickResource(app, { title })];
    return nonEmpty(
      await (isTreeRow(argument) ? targetsOfRows(app, rowsIn(argument, selection)) : targetsOfArgument(app, argument)),
    );
  };
  /** For the others: the rows, or the active preview, or what the user picks. A key in the tree passes `"tree"`. */
  const atHand = async (title: string, args: unknown[]): Promise<[Target, ...Target[]]> => {
    const [argument, selection] = args;
    const rows = argument === 'tree' ? tree.selection : rowsIn(argument, selection);
    if (rows.length > 0) return nonEmpty(await targetsOfRows(app, rows));
    // While the tree refreshes, the editor passes undefined for a row. The preview is not what the user meant then.
    const preview = args.length > 0 && argument === undefined ? undefined : previews.active;
    return [preview?.target ?? (await pickResource(app, { title }))];
  };
  /** As the two above, for the commands that attach: a set keeps its name, and what it is missing. */
  const toAttach = async (title: string, args: unknown[], otherwise: typeof named): Promise<Request> => {
    const rows = args[0] === 'tree' ? tree.selection : rowsIn(args[0], args[1]);
    if (rows.length === 0) return { targets: await otherwise(title, args) };
    const request = await requestOfRows(app, rows);
    if (!request.leftOut?.length) nonEmpty(request.targets ?? []);
    return request;
  };
  const attachSet = async (set: ContextSet): Promise<void> =>
    actions.attach(await setReader.requestFor(set, setUser('Attach')));
  /** The preview of a section opens at its heading. */
  const revealOf = async (target: Target): Promise<Presentation['reveal']> => {
    const [section] = target.sections ?? [];
    if (section === undefined) return undefined;
    const outline = await whileShowingProgress('Reading', (signal) => setReader.outlineOf(target, signal));
    return { item: 0, line: sectionNamed(outline, section).line };
  };

  return registerCommands({
    async open(argument) {
      const [target] = await named('Open Resource', [argument]);
      await previews.open(
        { ...target, sections: undefined },
        { preserveFocus: isTreeRow(argument), reveal: await revealOf(target) },
      );
    },
    async search() {
      const chosen = await searchResources(app, {
        sets: await sets.all(),
        attach: (target) => actions.attach({ targets: [target] }),
        pin: (target) => actions.pin([target]),
      });
      if ('uri' in chosen) await previews.open(chosen);
      else if (chosen.type === 'set') await attachSet(chosen.set);
      else await vscode.commands.executeCommand('mcpResources.findPassages', { query: chosen.query });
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
    attach: async (...args) => actions.attach(await toAttach('Attach', args, named)),
    attachCurrent: async (...args) => actions.attach(await toAttach('Attach', args, atHand)),
    attachTo: async (...args) => actions.attach(await toAttach('Attach To', args, atHand), 'ask'),
    attachPart: async (...args) =>
      actions.attach({ ...(await toAttach('Attach a Part', args, atHand)), choosePart: true }),
    attachPins: async () => actions.attach(await setReader.requestForPins(whileShowingProgress)),
    async attachToTerminal(...args) {
      const name = isTreeRow(args[0]) ? undefined : setArgument.safeParse(args[0]).data?.set;
      const request = await (name === undefined
        ? toAttach('Attach to Terminal Agent', args, args[0] === undefined ? atHand : named)
        : setReader.requestFor(await pickSet(app, name), setUser('Attach')));
      await actions.attach(request, 'terminal');
    },
    copyWithProvenance: async (...args) =>
      actions.attach(await toAttach('Copy with Provenance', args, atHand), 'clipboard'),
    copyUri: async (...args) => actions.copyUri(await atHand('Copy URI', args)),
    copyContent: async (...args) => actions.copyContent((await atHand('Copy Content', args.slice(0, 1)))[0]),
    openInEditor: async (...args) => actions.openInEditor((await atHand('Open in Editor', args.slice(0, 1)))[0]),
    saveAs: async (...args) => actions.saveAs(await atHand('Save As', args)),
    comparePrevious: async (...args) =>
      actions.comparePrevious((await atHand('Compare with Previous Version', args.slice(0, 1)))[0]),
    async compare(...args) {
      const [target, other] = await atHand('Compare', args);
      await actions.compare(target, other);
    },
    keepOpen: () => previews.active?.keep(),
    pin: async (...args) => actions.pin(await atHand('Pin', args)),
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
