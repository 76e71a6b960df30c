import * as vscode from 'vscode';
import { plainLabel } from '../../core/model/escape';
import type { Pattern } from '../../core/model/jobs';
import type { ResourceRef } from '../../core/model/resource';
import { counted, formatBytes, formatNumber } from '../../core/model/wording';
import { ContentSearch, type Found, SEARCH_CAPS } from '../../core/search/content-search';
import type { ValidatedContent } from '../../core/content/validated-content';
import { batchConnector } from '../../core/servers/server';
import { rowsIn, targetsOfRows } from '../commands/arguments';
import { registerCommands } from '../commands/register';
import { whileShowingProgress } from '../ui/progress';
import { askPattern } from '../ui/ask-pattern';
import { choose } from '../ui/quick-input';
import type { Previews } from '../preview/previews';
import type { ResourceActions } from '../commands/resource-actions';
import type { App } from '../../app/app';
import { refOf, type Target } from '../../app/target';
import type { TreeRow } from '../tree/tree-row';
import { Match, MatchesView } from './matches-view';

async function pickScope({ registry, bookmarks }: Pick<App, 'registry' | 'bookmarks'>): Promise<TreeRow[]> {
  const servers = (await registry.all()).filter(({ session }) => !session.server.blocked);
  const pins =
    bookmarks.pins.items.length > 0 ? [{ label: '$(pinned) Pinned resources', value: { type: 'pins' } as const }] : [];
  const rows = servers.map((server) => ({
    label: `$(server) ${plainLabel(server.session.server.name)}`,
    description: plainLabel(server.session.server.source),
    value: { type: 'server', server } as const,
  }));
  return [await choose<TreeRow>([...pins, ...rows], { title: 'Search in Contents', placeholder: 'Where?' })];
}

/** Search in Contents: its question, its run and what can be done with its results. */
export function registerContentSearch(
  app: Pick<App, 'registry' | 'bookmarks' | 'uriSecrets' | 'runJob' | 'setReader'>,
  previews: Previews,
  actions: ResourceActions,
): vscode.Disposable {
  const { registry, runJob } = app;
  const view = new MatchesView(registry);
  let running = new AbortController();
  let lastPattern: Pattern | undefined;

  const clear = (): void => {
    running.abort();
    view.show(undefined, false);
  };
  const targetOf = async ({ content, item }: Found): Promise<Target> => ({
    server: await registry.byKey(content.ref.server),
    uri: content.ref.uri,
    content,
    item,
  });
  const run = async (search: ContentSearch): Promise<void> => {
    running.abort();
    running = new AbortController();
    const { signal } = running;
    const connect = batchConnector();
    const intent = { interactive: true, signal };
    const read = async ({ server: key, uri }: ResourceRef): Promise<ValidatedContent> => {
      const server = await registry.byKey(key);
      await connect(server, intent);
      return server.reader.read(uri, intent);
    };
    view.show(search, true);
    void vscode.commands.executeCommand('mcpResources.matches.focus');
    await vscode.window.withProgress({ location: { viewId: 'mcpResources.matches' } }, () =>
      search.run({ read, runJob }, signal, view.refresh),
    );
    if (view.search === search) view.show(search, false);
  };

  return vscode.Disposable.from(
    view,
    { dispose: () => running.abort() },
    registry.onDidReplaceCache(({ key }) => view.search?.refs.some(({ server }) => server === key) && clear()),
    registerCommands({
      async searchContents(row, selection) {
        const given = rowsIn(row, selection);
        const rows = given.length > 0 ? given : await pickScope(app);
        const refs = (await whileShowingProgress('Listing', () => targetsOfRows(app, rows))).map(refOf);
        const { reads, bytes } = SEARCH_CAPS;
        const prompt = `Reads ${refs.length > reads ? `the first ${formatNumber(reads)} of ` : ''}${counted(refs.length, 'resource')}, up to ${formatBytes(bytes)}.`;
        const options = {
          title: 'Search in Contents',
          prompt,
          placeholder: 'Text or a regular expression',
          initial: lastPattern,
        };
        lastPattern = (await askPattern(options)) as Pattern;
        await run(new ContentSearch(refs, lastPattern));
      },
      cancelSearch: () => running.abort(),
      clearMatches: clear,
      async openMatch(row) {
        if (!(row instanceof Match)) return;
        const reveal = { item: row.found.item, line: row.line?.line ?? 1 };
        await previews.open(await targetOf(row.found), { reveal, preserveFocus: true });
      },
      async attachMatches(row, selection) {
        const given =
          row === 'tree' ? view.selection : Array.isArray(selection) && selection.includes(row) ? selection : [row];
        await attach((given as unknown[]).filter((each) => each instanceof Match));
      },
      pinMatch: async (row) => row instanceof Match && actions.pin([await targetOf(row.found)]),
      attachAllMatches: () => attach((view.search?.found ?? []).map((found) => new Match(found))),
    }),
  );

  async function attach(matches: readonly Match[]): Promise<void> {
    const excerpt = async (found: Found): Promise<Target> => ({
      ...(await targetOf(found)),
      spans: matches.filter((match) => match.found === found).flatMap(({ line }) => line ?? found.lines),
    });
    if (matches.length > 0)
      await actions.attach({
        targets: await Promise.all([...new Set(matches.map(({ found }) => found))].map(excerpt)),
      });
  }
}
