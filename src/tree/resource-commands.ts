import * as vscode from 'vscode';
import * as z from 'zod';
import type { App } from '../app';
import { safeFileName } from '../base/escape';
import { Failure } from '../base/failure';
import { someOf } from '../base/wording';
import { sectionNamed, sectionNamesIn } from '../content/selection';
import type { AttachedItem } from '../delivery/attachment-record';
import { reportLeftOut } from '../delivery/vscode/reviewer';
import { attachmentIn, showSnapshot } from '../delivery/vscode/attachments-view';
import { parseArgument, registerCommands } from '../editor/commands';
import { saveFile } from '../editor/export';
import { fillTemplate } from '../editor/fill-template';
import { whileShowingProgress } from '../editor/progress';
import { sampleOf, withRelated } from '../editor/related';
import type { Presentation } from '../editor/views';
import { boxKeys } from '../search/vscode/box';
import { findPassages } from '../search/vscode/find-passages';
import { pickResource, searchResources } from '../search/vscode/picker';
import { scopeOfRequest } from '../search/passages/search-places';
import { joinScopes, type Scope, scopeOfServers } from '../search/scope';
import { storedRefOf, type Target } from '../servers/target';
import { setDocument } from '../sets/set-document';
import type { ContextSet } from '../sets/set-library';
import { covers } from '../sets/set-reader';
import { setUser } from '../sets/vscode/set-user';
import { isFromEditor, requestOfRows } from './arguments';
import type { Features } from './features';
import { pickSet } from './set-commands';
import { isTreeRow, type TreeRow } from './tree-row';

const setArgument = z.object({ set: z.string() });
const relatedArgument = z.object({ uri: z.string(), related: z.literal(true) });
const templateArgument = z.object({ server: z.string(), uriTemplate: z.string() });
const queryArgument = z.object({ query: z.string().optional() }).default({});

function nameOfRow(row: TreeRow): string {
  if ('set' in row) return row.set.name;
  if (!('server' in row)) return 'the pins';
  return row.type === 'server' ? row.server.name : `a part of ${row.server.name}`;
}

/** The commands on resources. Each acts on whatever it is given: rows, an attachment, the active editor or an argument. */
export function registerResourceCommands(app: App, features: Features): vscode.Disposable {
  const { bookmarks, registry, uriSecrets, setReader, history, comparisons } = app;
  const { given, previews, textViewer, documents, attacher, comparer, actions } = features;

  /** What the rows stand for, as the tree would show it. */
  const scopeOfRows = async (rows: readonly TreeRow[]): Promise<Scope> => {
    const servers = rows.flatMap((row) => (row.type === 'server' ? row.server : []));
    const others = rows.filter(({ type }) => type !== 'server');
    const audience = app.settings.get('tree.audience');
    return joinScopes([
      scopeOfRequest(await requestOfRows(others, setUser('Read'))),
      await whileShowingProgress('Listing', (signal) => scopeOfServers(servers, audience, signal)),
    ]);
  };

  /** The preview of a section opens at its heading. */
  const revealOf = async (target: Target): Promise<Presentation['reveal']> => {
    const [section] = sectionNamesIn(target.selection) ?? [];
    if (section === undefined) return undefined;
    const outline = await whileShowingProgress('Reading', (signal) => setReader.outlineOf(target, signal));
    return { item: 0, line: sectionNamed(outline, section).line };
  };

  const compareSet = async (row: Extract<TreeRow, { type: 'set' | 'setItem' }>): Promise<void> => {
    const record = history.lastOf(row.set.key);
    if (!record) throw new Failure('not-found', 'This set has not been attached in this workspace yet.');
    const isChosen = (item: AttachedItem): boolean => row.type === 'set' || covers(row.set, row.item, item);
    await comparer.compareWithSource(record, isChosen);
  };

  const saveSet = async (set: ContextSet): Promise<void> => {
    const request = await setReader.requestFor(set, setUser('Save'));
    const { text, leftOut } = await setDocument(set, request, app.delivery, whileShowingProgress);
    void reportLeftOut(leftOut, text ? undefined : 'Nothing was saved');
    if (text) await saveFile(`${safeFileName(set.name)}.md`, text);
  };

  return registerCommands({
    async open(argument) {
      const record = attachmentIn(history, argument);
      if (record) return showSnapshot(history, textViewer, record);
      const [target] = await given.targets('Open Resource', [argument]);
      const presentation = { preserveFocus: isTreeRow(argument), reveal: await revealOf(target) };
      return previews.open({ ...target, selection: undefined }, presentation);
    },
    search: () => searchResources(app, features),
    collect: () => boxKeys.fire('collect'),
    findPassages(...args) {
      const rows = given.rows(args);
      if (rows.length === 0)
        return findPassages(app, features, parseArgument(queryArgument, args[0], '{ "query": "…" }'));
      const place = { name: someOf([...new Set(rows.map(nameOfRow))]), scopeOf: () => scopeOfRows(rows) };
      return findPassages(app, features, { place });
    },
    async fillTemplate(argument) {
      if (argument === undefined)
        return previews.open(await pickResource(app, { title: 'Fill Template', only: 'templates' }));
      const example = '{ "server": "…", "uriTemplate": "…" }';
      const { server, uriTemplate } = parseArgument(templateArgument, argument, example);
      await previews.open(
        await fillTemplate(await registry.find(server), { uriTemplate, values: new Map() }, bookmarks),
      );
    },
    async attach(...args) {
      const comparison = isFromEditor(args[0]) ? documents.activeComparison : undefined;
      if (args[0] === 'box') boxKeys.fire('attach');
      else if (comparison) await attacher.attach(comparisons.asDifference(comparison));
      else {
        // Without an argument it asks, also beside a preview.
        const request = await given.request('Attach', args.length > 0 ? args : [undefined]);
        const asked = [args[0]].flat().flatMap((each) => relatedArgument.safeParse(each).data?.uri ?? []);
        const origins = request.targets.filter(({ uri }) => asked.includes(uri));
        await actions.attach(origins.length > 0 ? { targets: await withRelated(request.targets, origins) } : request);
      }
    },
    attachWithRelated: async (...args) =>
      actions.attach({ targets: await withRelated(await given.targets('Attach with Related', args)) }),
    async sampleRows(...args) {
      const [target] = await given.targets('Sample Rows', args);
      await previews.open(await sampleOf(target));
    },
    attachTo: async (...args) => actions.attach(await given.request('Attach To', args), 'ask'),
    attachPart: async (...args) =>
      actions.attach({ ...(await given.request('Attach a Part', args)), fit: { type: 'choose' } }),
    async attachToTerminal(...args) {
      const name = setArgument.safeParse(args[0]).data?.set;
      const request = await (name === undefined
        ? given.request('Attach to Terminal Agent', args)
        : setReader.requestFor(await pickSet(app, name), setUser('Attach')));
      await actions.attach(request, 'terminal');
    },
    async compare(...args) {
      const record = attachmentIn(history, args[0]);
      if (record) return comparer.compareWithSource(record);
      if (isTreeRow(args[0]) && 'set' in args[0]) return compareSet(args[0]);
      const [target, other] = await given.targets('Compare', args);
      return actions.compare(target, other);
    },
    copyUri: async (...args) => actions.copyUri(await given.targets('Copy URI', args)),
    async saveAs(...args) {
      const [row] = args;
      if (isTreeRow(row) && row.type === 'set') await saveSet(row.set);
      else await actions.saveAs(await given.targets('Save As', args));
    },
    keepOpen: () => previews.active?.keep(),
    pin: async (...args) => actions.pin(await given.targets('Pin', args)),
    async unpin(...args) {
      // A pin whose server is gone has no target, but must still come off.
      const pinned = given.rows(args).flatMap((row) => (row.type === 'pin' ? [row.pin.ref] : []));
      if (pinned.length > 0) return bookmarks.unpin(pinned);
      const targets = await given.targets('Unpin', args);
      return bookmarks.unpin(await Promise.all(targets.map((target) => storedRefOf(uriSecrets, target))));
    },
  });
}
