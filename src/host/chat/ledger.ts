import * as vscode from 'vscode';
import { type Chip, joined } from '../../core/attach/chips';
import type { Draft } from '../../core/attach/draft';
import { countTokens, tokensOf } from '../../core/attach/excerpts';
import { maskUri } from '../../core/secrets/mask';
import { type Attachment, AttachmentLog, SNAPSHOT_DAYS, versionMark } from '../../core/storage/attachment-log';
import type { TraceEvent } from '../../core/trace/trace';
import type { Platform } from '../../app/platform';
import type { App } from '../../app/app';
import { Snapshots } from '../../node/snapshots';

const HOUR_MS = 3600_000;

/** Keeps the record of what went to a model: snapshots, their history, and the trace of each decision. */
export class Ledger implements vscode.Disposable {
  readonly log: AttachmentLog;
  readonly snapshots: Snapshots;
  readonly #registrations: vscode.Disposable;

  constructor(
    private readonly app: App,
    { store, paths }: Platform,
  ) {
    const { registry, inspector } = app;
    this.log = new AttachmentLog(store, app.uriSecrets);
    this.snapshots = new Snapshots(paths.snapshots);
    const quietly = (work: Promise<void>): void => void work.catch(app.log.error);
    const expire = async (): Promise<void> => {
      const others = await paths.allSnapshots();
      for (const folder of new Set([this.snapshots.root, ...others]))
        quietly(new Snapshots(folder).expire(Date.now() - SNAPSHOT_DAYS * 24 * HOUR_MS));
    };
    const timer = setInterval(() => quietly(expire()), HOUR_MS);
    quietly(expire());
    this.#registrations = vscode.Disposable.from(
      { dispose: () => clearInterval(timer) },
      registry.onResourceEvent((event) =>
        quietly(
          event.type === 'read' ? this.log.noteRead(event.content, inspector) : this.log.noteAnnouncement(event.ref),
        ),
      ),
    );
  }

  /** Writes the snapshots, and enters them in the history. */
  async enter(chips: readonly Chip[], by: Attachment['by']): Promise<Attachment[]> {
    const records: Attachment[] = [];
    for (const chip of chips) {
      const drafts = chip.envelopes.map(({ draft }) => draft);
      const [first] = drafts;
      if (!first) continue;
      const isOneResource = drafts.every(({ ref }) => ref.uri === first.ref.uri);
      records.push({
        ...(await this.snapshots.write(chip)),
        at: Date.now(),
        by,
        ref: await this.app.uriSecrets.seal(first.ref),
        serverName: first.provenance.server,
        title: isOneResource ? first.title : `${drafts.length} items`,
        bytes: chip.image?.bytes.length ?? Buffer.byteLength(joined(chip.envelopes)),
        tokens: await countTokens(drafts),
        items: chip.envelopes.map(({ draft, sha256, part, changes }) => ({
          uri: maskUri(draft.provenance.uri),
          sha256,
          part,
          changes: [...changes],
        })),
        versions: drafts
          .filter(({ ref }) => ref.uri === first.ref.uri)
          .map(({ provenance }) => versionMark(provenance.sha256)),
        kind: first.before ? 'difference' : isOneResource ? 'resource' : 'several',
        hasChanged: false,
      });
    }
    await this.log.add(records);
    return records;
  }

  trace(drafts: readonly Draft[], event: TraceEvent): void {
    for (const draft of drafts) {
      const measures = { uri: draft.ref.uri, tokens: tokensOf([draft]), truncated: draft.spans !== undefined };
      this.app.registry.get(draft.ref.server)?.session.record({ ...measures, ...event });
    }
  }

  async clear(): Promise<void> {
    await this.snapshots.expire(Infinity);
    await this.log.list.update(() => []);
  }

  dispose(): void {
    this.#registrations.dispose();
  }
}
