import * as vscode from 'vscode';
import pLimit from 'p-limit';
import type { Draft } from '../../core/attach/draft';
import { withSpans } from '../../core/attach/excerpts';
import { plainMessage } from '../../core/model/escape';
import { cancelled, Failure, toFailure } from '../../core/model/failure';
import { counted, formatBytes, formatNumber, someOf } from '../../core/model/wording';
import { isBlocked } from '../../core/servers/access';
import { batchConnector } from '../../core/servers/server';
import type { Server } from '../../core/servers/server';
import { whileShowingProgress } from '../ui/progress';
import type { App } from '../../app/app';
import { settings } from '../platform/settings';
import { contentOf, type Target, titleOfTarget } from '../../app/target';

const MOST = { resources: 500, bytes: 256 << 20, readsAtOnce: 4 };

export function assertNotBlocked({ session: { server } }: Server): void {
  if (!isBlocked(server, settings.blockedServers)) return;
  throw new Failure(
    'denied',
    `The setting mcpResources.attach.blockedServers keeps the content of ${server.name} from models.`,
  );
}

async function draftsOf({ drafter }: App, target: Target, signal: AbortSignal, refresh: boolean): Promise<Draft[]> {
  const { server, spans } = target;
  // Only the list says whether a resource is for the user alone. Content in hand is no reason to start a server.
  if (!target.content || server.session.connection) await server.lists.known(target.uri, { interactive: true, signal });
  const content = await contentOf(target, signal, refresh);
  const source = { server: server.session.server, catalog: server.lists.catalog, content };
  const item = spans && content.items[target.item ?? 0];
  if (item) return [withSpans(await drafter.draft(source, item, signal), spans)];
  if (content.items.every(({ kind }) => kind === 'invalid')) {
    throw new Failure('invalid-encoding', (content.items[0] ?? content).findings[0]?.message ?? '');
  }
  return drafter.draftAll(source, signal);
}

/** Reads and scans the targets. One that fails is named, and does not cost the others. */
export async function gather(app: App, targets: readonly Target[], refresh: boolean): Promise<Draft[]> {
  if (targets.length > MOST.resources) {
    const count = counted(targets.length, 'resource');
    throw new Failure('too-large', `That is ${count}, and ${MOST.resources} is the most for one action. Choose fewer.`);
  }
  const drafts: Draft[][] = [];
  const failures: string[] = [];
  const connect = batchConnector();
  let [done, bytes] = [0, 0];
  let stop: Failure | undefined;
  await whileShowingProgress('Reading for chat', async (signal, report) => {
    const one = async (target: Target, index: number): Promise<void> => {
      try {
        assertNotBlocked(target.server);
        if (!target.content) await connect(target.server, { interactive: true, signal });
        drafts[index] = await draftsOf(app, target, signal, refresh);
        for (const { text, image } of drafts[index]) bytes += image?.size ?? text.length;
        if (bytes > MOST.bytes)
          stop = new Failure('too-large', `That is more than ${formatBytes(MOST.bytes)}. Choose fewer resources.`);
      } catch (error) {
        const failure = toFailure(error);
        target.server.session.record({ method: 'attach', uri: target.uri, failure: failure.kind, toChat: false });
        if (failure.kind === 'cancelled') stop = failure;
        failures.push(`${titleOfTarget(target)} (${failure.message.replace(/\.$/, '')})`);
      }
      report(`${formatNumber(++done)} of ${formatNumber(targets.length)}`);
    };
    await pLimit(MOST.readsAtOnce).map(targets, (target, index) =>
      signal.aborted || stop ? undefined : one(target, index),
    );
    if (signal.aborted) throw cancelled();
  });
  if (stop) throw stop;
  if (failures.length === targets.length)
    throw new Failure('unavailable', `Nothing was attached: ${someOf(failures)}.`);
  if (failures.length > 0) void vscode.window.showWarningMessage(plainMessage(`Left out: ${someOf(failures, 5)}.`));
  return drafts.flat();
}
