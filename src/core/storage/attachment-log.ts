import * as z from 'zod';
import type { Inspector } from '../content/inspector';
import type { ValidatedContent } from '../content/validated-content';
import type { ResourceRef } from '../model/resource';
import { storedRef, type UriSecrets } from './stored-ref';
import { type Store, StoredList } from './store';

const MOST_RECORDS = 500;
export const SNAPSHOT_DAYS = 7;

const attachment = z.object({
  id: z.string(),
  at: z.number(),
  by: z.enum(['user', 'agent']),
  ref: storedRef,
  serverName: z.string(),
  title: z.string(),
  /** The snapshot's files, relative to the folder of all snapshots. */
  file: z.string(),
  imageFile: z.string().optional(),
  bytes: z.number(),
  tokens: z.number(),
  /** As the provenance lines give them. */
  items: z.array(z.object({ uri: z.string(), sha256: z.string(), part: z.string(), changes: z.array(z.string()) })),
  /** The start of the hash of each item as it was read, by which a later read is known to differ. */
  versions: z.array(z.string()),
  kind: z.enum(['resource', 'several', 'difference']),
  hasChanged: z.boolean(),
});
export type Attachment = z.infer<typeof attachment>;

/** Enough to tell versions apart, and too little to confirm a guess at a redacted secret. */
export function versionMark(sha256: string): string {
  return sha256.slice(0, 6);
}

export function isExpired({ at }: Attachment, now = Date.now()): boolean {
  return now - at > SNAPSHOT_DAYS * 24 * 3600_000;
}

/** What was given to chat, the newest first. */
export class AttachmentLog {
  readonly list: StoredList<Attachment>;

  constructor(
    store: Store,
    private readonly uriSecrets: UriSecrets,
  ) {
    this.list = new StoredList(store, 'attachments', attachment);
    uriSecrets.follow(this.list, ({ ref }) => [ref]);
  }

  add(added: readonly Attachment[]): Promise<void> {
    return this.list.update((items) => [...added, ...items].slice(0, MOST_RECORDS));
  }

  /** The server said that the resource changed. */
  noteAnnouncement(ref: ResourceRef): Promise<void> {
    return this.#mark((record) => record.hasChanged || this.uriSecrets.standsFor(record.ref, ref));
  }

  /** Compares a later read with what was attached of the same resource. */
  async noteRead(content: ValidatedContent, inspector: Inspector): Promise<void> {
    const isAbout = ({ ref, at }: Attachment): boolean =>
      this.uriSecrets.standsFor(ref, content.ref) && at <= content.origin.readAt;
    if (!this.list.items.some(isAbout)) return;
    const present = new Set<string>();
    for (const item of content.items) present.add(versionMark((await inspector.inspect(item)).sha256));
    await this.#mark((record) =>
      isAbout(record) ? record.versions.some((mark) => !present.has(mark)) : record.hasChanged,
    );
  }

  async #mark(hasChanged: (record: Attachment) => boolean): Promise<void> {
    if (this.list.items.every((record) => record.hasChanged === hasChanged(record))) return;
    await this.list.update((items) => items.map((record) => ({ ...record, hasChanged: hasChanged(record) })));
  }
}
