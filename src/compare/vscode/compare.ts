import * as vscode from 'vscode';
import type { App } from '../../app';
import type { Comparison } from '../comparisons';
import { type Target, titleOfTarget } from '../../servers/target';
import { plainLabel, plainMessage } from '../../base/escape';
import { formatBytes } from '../../base/wording';
import type { Server } from '../../servers/server';
import type { AttachedItem, Attachment } from '../../delivery/attachment-record';
import type { TextViewer } from '../../editor/views';
import { whileShowingProgress } from '../../editor/progress';
import { choose } from '../../editor/quick-input';
import type { Documents } from './documents';

const PREVIOUS = {
  label: '$(diff) Its previous version',
  description: 'the last different one that was read in this window',
  value: 'previous',
} as const;

/** Asks what to compare, and shows it: in the diff editor where a model may see it, and otherwise in a preview. */
export class Comparer {
  constructor(
    private readonly app: Pick<App, 'comparisons' | 'registry'>,
    private readonly documents: Documents,
    private readonly textViewer: TextViewer,
    private readonly pickResource: (title: string) => Promise<Target>,
  ) {}

  async comparePrevious(target: Target): Promise<void> {
    await this.#show((signal) => this.app.comparisons.withPrevious({ ...target, item: undefined }, signal));
  }

  async compare(target: Target, given?: Target): Promise<void> {
    const other = given ?? (await this.#pickOther(target));
    if (other === 'previous') return this.comparePrevious(target);
    // With another version of the same resource, all items count, and not only the one on screen.
    const own = other.uri === target.uri ? { ...target, item: undefined } : target;
    const isEarlier = other.server === target.server && other.uri === target.uri;
    const [before, after] = isEarlier ? [other, own] : [own, other];
    await this.#show((signal) => this.app.comparisons.of(before, after, signal));
  }

  async compareWithSource(record: Attachment, isChosen?: (item: AttachedItem) => boolean): Promise<void> {
    await this.#show((signal) => this.app.comparisons.withSource(record, signal, isChosen));
  }

  async #show(read: (signal: AbortSignal) => Promise<Comparison>): Promise<void> {
    const { comparisons } = this.app;
    const comparison = await whileShowingProgress('Reading', read);
    const shown = await this.documents.compare(comparison);
    if (shown.withheld === undefined) {
      const remarks = comparisons.remarks(shown.pairs);
      if (remarks.length > 0) void vscode.window.showInformationMessage(plainMessage(remarks.join(' ')));
      return;
    }
    const text = await whileShowingProgress('Comparing', (signal) => comparisons.asUnifiedText(comparison, signal));
    await this.textViewer.show({
      title: comparison.title,
      server: [...new Set(comparison.servers.map(({ name }) => name))].join(', '),
      description: `Shown here, because chat can read a text tab. ${shown.withheld}`,
      items: [{ mimeType: 'text/x-diff', text }],
      sources: comparison.servers,
    });
  }

  async #pickOther(target: Target): Promise<Target | 'previous'> {
    const { server, uri, content } = target;
    const title = `Compare ${titleOfTarget(target)} with`;
    const others = (await this.app.registry.all()).filter((each) => each !== server && !each.session.server.unusable);
    const lists = (each: Server): number => Number(each.lists.catalog.resources.find(uri) !== undefined);
    const { bodies } = server.cache;
    const earlier = content ? bodies.before(content) : bodies.versionsOf(uri);
    const other = await choose<Target | 'previous' | undefined>(
      [
        ...(bodies.versionsOf(uri).length > 0 ? [PREVIOUS] : []),
        ...others
          .toSorted((a, b) => lists(b) - lists(a))
          .map((each) => ({
            label: `$(server) ${plainLabel(each.name)}`,
            description: 'the same URI on this server',
            value: { server: each, uri, mayRunLookup: true },
          })),
        ...earlier.map((version) => ({
          label: `$(history) ${new Date(version.origin.readAt).toLocaleTimeString()}`,
          description: `an earlier version, ${formatBytes(version.size)}`,
          value: { server, uri, content: version, mayRunLookup: false },
        })),
        { label: '$(search) Another resource…', value: undefined },
      ],
      { title },
    );
    return other ?? this.pickResource(title);
  }
}
