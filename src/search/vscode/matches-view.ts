import * as vscode from 'vscode';
import { throttle } from '../../base/throttle';
import { revealHidden } from '../../base/hidden';
import { titleOf } from '../../content/naming';
import { oneLine, plainPrompt } from '../../base/escape';
import type { LineMatch } from '../../base/jobs';
import { maskText, maskUri } from '../../secrets/mask';
import { counted } from '../../base/wording';
import type { ContentSearch, Found } from '../content-search';
import type { NotSearched } from '../scope';
import type { Registry } from '../../servers/registry';
import { withRemedy } from '../../editor/remedy';
import { setContext } from '../../editor/commands';
import { fileTypeUri } from '../../tree/icons';
import { icon, type TreeItemFields, tooltip, toTreeItem } from '../../editor/tree-item';

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
const CONTEXT = { before: 24, after: 160 };
const EXPANDED_RESOURCES = 20;

/** A resource with matches, or one of its lines. */
export class Match {
  constructor(
    readonly found: Found,
    readonly line?: LineMatch,
  ) {}
}

type MatchesRow = Match | 'continue' | 'skipped' | NotSearched;

function lineLabel({ text }: Found, { start, end, match }: LineMatch): vscode.TreeItemLabel {
  const piece = (from: number, to: number): string =>
    revealHidden(text.slice(from, to).toWellFormed()).replace(/\s+/g, ' ');
  const from = Math.max(start, match.start - CONTEXT.before);
  const matchEnd = Math.min(match.end, match.start + CONTEXT.after);
  const before = (from > start ? '…' : '') + piece(from, match.start).trimStart();
  const matched = piece(match.start, matchEnd);
  const label = before + matched + piece(matchEnd, Math.min(end, matchEnd + CONTEXT.after)).trimEnd();
  return { label, highlights: [[before.length, before.length + matched.length]] };
}

/** The results of Search in Contents, as they come. */
export class MatchesView implements vscode.TreeDataProvider<MatchesRow>, vscode.Disposable {
  readonly #changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.#changed.event;
  readonly #view = vscode.window.createTreeView<MatchesRow>('mcpResources.matches', {
    treeDataProvider: this,
    canSelectMany: true,
  });
  search: ContentSearch | undefined;
  #isRunning = false;

  readonly refresh = throttle(300, () => {
    // The editor delays the second of two changes, and the summary should not come before its rows.
    this.#changed.fire(undefined);
    this.#view.message = this.search && plainPrompt(this.#summary(this.search));
  });

  constructor(private readonly registry: Registry) {}

  get selection(): readonly unknown[] {
    return this.#view.selection;
  }

  get canContinue(): boolean {
    return !this.#isRunning && (this.search?.walk.remaining ?? 0) > 0;
  }

  show(search: ContentSearch | undefined, isRunning: boolean): void {
    this.search = search;
    this.#isRunning = isRunning;
    setContext('hasMatches', search !== undefined);
    setContext('isSearching', isRunning);
    this.refresh();
  }

  getChildren(parent: MatchesRow | undefined): MatchesRow[] {
    const notSearched = this.search?.walk.notSearched ?? [];
    if (parent === undefined) {
      return [
        ...(this.canContinue ? ['continue' as const] : []),
        ...(this.search?.found ?? []).map((each) => new Match(each)),
        ...(notSearched.length > 0 ? ['skipped' as const] : []),
      ];
    }
    if (parent === 'skipped') return [...notSearched];
    return parent instanceof Match && !parent.line
      ? parent.found.lines.map((line) => new Match(parent.found, line))
      : [];
  }

  getTreeItem(row: MatchesRow): vscode.TreeItem {
    return toTreeItem(this.#fieldsOf(row));
  }

  dispose(): void {
    this.#view.dispose();
  }

  #fieldsOf(row: MatchesRow): TreeItemFields {
    if (row === 'continue') {
      const description = `${counted(this.search?.walk.remaining ?? 0, 'resource')} left`;
      const command = { command: 'mcpResources.continueSearch', title: 'Continue Search' };
      return { id: row, label: command.title, description, iconPath: icon('debug-continue'), command };
    }
    if (row === 'skipped')
      return { id: row, label: 'Not searched', iconPath: icon('warning'), collapsibleState: Collapsed };
    if (!(row instanceof Match)) {
      return {
        label: oneLine(row.title),
        description: oneLine(row.failure.message),
        tooltip: tooltip(row.title, withRemedy(row.failure)),
      };
    }
    const { found, line } = row;
    const { ref, entry } = found.content.origin;
    const { uri, mimeType } = found.content.items[found.item] ?? { uri: ref.uri };
    const id = JSON.stringify([this.search?.pattern, ref, found.item, found.lines[0]?.line, line?.line]);
    if (line) {
      const command = { command: 'mcpResources.openMatch', title: 'Open', arguments: [row] };
      const label = lineLabel(found, line);
      return {
        id,
        label,
        description: `line ${line.line}`,
        tooltip: maskText(label.label),
        command,
        contextValue: 'match',
      };
    }
    return {
      id,
      label: titleOf(uri, found.content.items.length === 1 ? entry : undefined),
      description: oneLine(
        `${this.registry.get(ref.server)?.session.server.name ?? ''} · ${counted(found.lines.length, 'line')}`,
      ),
      tooltip: tooltip(maskUri(uri)),
      iconPath: vscode.ThemeIcon.File,
      resourceUri: fileTypeUri(uri, mimeType),
      collapsibleState: (this.search?.found.indexOf(found) ?? 0) < EXPANDED_RESOURCES ? Expanded : Collapsed,
      contextValue: 'match',
    };
  }

  #summary({ pattern, lineCount, found, walk }: ContentSearch): string {
    const result =
      lineCount === 0 ? 'Nothing found' : `${counted(lineCount, 'line')} in ${counted(found.length, 'resource')}`;
    return `${result} for “${pattern.source}”. ${walk.summary}${this.#isRunning ? '…' : '.'}`;
  }
}
