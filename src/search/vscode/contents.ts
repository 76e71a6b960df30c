import * as vscode from 'vscode';
import { plainLabel } from '../../base/escape';
import type { Pattern } from '../../base/jobs';
import { counted, formatBytes, formatNumber } from '../../base/wording';
import { ContentSearch, type Found } from '../content-search';
import { RUN_CAPS } from '../scope-walk';
import { rowsIn } from '../../tree/arguments';
import { registerCommands } from '../../editor/commands';
import { askPattern } from '../../editor/ask-pattern';
import { choose } from '../../editor/quick-input';
import type { Previews } from '../../preview/vscode/previews';
import type { ResourceActions } from '../../tree/resource-actions';
import type { App } from '../../app';
import type { Target } from '../../servers/target';
import type { TreeRow } from '../../tree/tree-row';
import { Match, MatchesView } from './matches-view';
import { scopeOfRows } from '../../tree/row-scope';

async function pickScope({ registry, bookmarks }: Pick<App, 'registry' | 'bookmarks'>): Promise<TreeRow[]> {
  const servers = (await registry.all()).filter(({ session }) => !session.server.unusable);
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
  /** A match that the user acts on has been seen, so it becomes a version to compare with. */
  const targetOf = async (found: Found): Promise<Target> => {
    const { content, item } = found;
    const server = await registry.byKey(content.ref.server);
    // New credentials clear the view, and what was read with the old ones must not come back.
    if (view.search?.found.includes(found)) server.cache.bodies.keepVersion(content);
    return { server, uri: content.ref.uri, content, item };
  };
  const run = async (search: ContentSearch): Promise<void> => {
    running.abort();
    running = new AbortController();
    const { signal } = running;
    view.show(search, true);
    void vscode.commands.executeCommand('mcpResources.matches.focus');
    await vscode.window.withProgress({ location: { viewId: 'mcpResources.matches' } }, () =>
      search.run(signal, view.refresh),
    );
    if (view.search === search) view.show(search, false);
  };

  return vscode.Disposable.from(
    view,
    { dispose: () => running.abort() },
    registry.onDidReplaceCache(
      ({ key }) => view.search?.scope.places.some(({ server }) => server.key === key) && clear(),
    ),
    registerCommands({
      async searchContents(row, selection) {
        const given = rowsIn(row, selection);
        const rows = given.length > 0 ? given : await pickScope(app);
        const scope = await scopeOfRows(app, rows);
        const { resources, bytes } = RUN_CAPS;
        const { length } = scope.places;
        const first = length > resources ? `the first ${formatNumber(resources)} of ` : '';
        const prompt = `Reads ${first}${counted(length, 'resource')}, and pauses after ${formatBytes(bytes)}.`;
        const options = {
          title: 'Search in Contents',
          prompt,
          placeholder: 'Text or a regular expression',
          initial: lastPattern,
        };
        lastPattern = (await askPattern(options)) as Pattern;
        await run(new ContentSearch(scope, lastPattern, runJob));
      },
      continueSearch: () => view.canContinue && view.search && run(view.search),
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
