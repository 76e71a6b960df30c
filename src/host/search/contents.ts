import * as vscode from 'vscode';
import { plainLabel } from '../../core/model/escape';
import type { Pattern } from '../../core/model/jobs';
import type { ResourceRef } from '../../core/model/resource';
import { counted, formatBytes, formatNumber } from '../../core/model/wording';
import { ContentSearch, type Found, SEARCH_CAPS } from '../../core/search/content-search';
import type { ValidatedContent } from '../../core/content/validated-content';
import { batchConnector } from '../../core/servers/batch';
import { rowsIn, targetsOfRows } from '../commands/arguments';
import { registerCommands, whileShowingProgress } from '../commands/register';
import { askPattern } from '../ui/ask-pattern';
import { choose } from '../ui/quick-input';
import type { Previews } from '../preview/previews';
import type { ResourceActions } from '../commands/resource-actions';
import type { Services } from '../services';
import { refOf, type Target } from '../target';
import type { TreeRow } from '../tree/tree-row';
import { Match, MatchesView } from './matches-view';

async function pickScope({ registry, bookmarks }: Services): Promise<TreeRow[]> {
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
  services: Services,
  previews: Previews,
  actions: ResourceActions,
): vscode.Disposable {
  const { registry, runJob } = services;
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
    const { signal } = (running = new AbortController());
    const [connect, intent] = [batchConnector(), { interactive: true, signal }];
    const read = async ({ server, uri }: ResourceRef): Promise<ValidatedContent> => {
      const { session, reader } = await registry.byKey(server);
      await connect(session, intent);
      return reader.read(uri, intent);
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
    registry.onDidForget(({ key }) => view.search?.refs.some(({ server }) => server === key) && clear()),
    registerCommands({
      async searchContents(row, selection) {
        const given = rowsIn(row, selection);
        const rows = given.length > 0 ? given : await pickScope(services);
        const refs = (await whileShowingProgress('Listing', () => targetsOfRows(services, rows))).map(refOf);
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
      attachAllMatches: () => attach((view.search?.found ?? []).map((found) => new Match(found))),
    }),
  );

  async function attach(matches: readonly Match[]): Promise<void> {
    const excerpt = async (found: Found): Promise<Target> => ({
      ...(await targetOf(found)),
      spans: matches.filter((match) => match.found === found).flatMap(({ line }) => line ?? found.lines),
    });
    if (matches.length > 0)
      await actions.attach(await Promise.all([...new Set(matches.map(({ found }) => found))].map(excerpt)));
  }
}
