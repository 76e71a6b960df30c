import {
  byHash,
  changedPairs,
  comparable,
  differencesOf,
  flattened,
  flattenedSides,
  itemTitle,
  type Pair,
  pairByUri,
  remarkOn,
  sidesOf,
  withSides,
} from './difference';
import { type Draft, hasText } from '../delivery/draft';
import { altered, bodiesIn, endedLine, LONG_LINES } from '../delivery/envelope';
import { selected, withSpans } from '../content/excerpts';
import { withSharedSecrets } from '../delivery/redaction';
import type { Inspector } from '../content/inspector';
import { Failure, isFailure } from '../base/failure';
import type { RunJob } from '../base/jobs';
import type { Registry } from '../servers/registry';
import type { Server } from '../servers/server';
import { type AttachedItem, type Attachment, isExpired } from '../delivery/attachment-record';
import { isSameStoredRef, type UriSecrets } from '../servers/stored-ref';
import type { Request } from '../delivery/deliver';
import type { Gatherer } from '../delivery/gather';
import type { AttachmentHistory } from '../delivery/history';
import { contentOf, type Target, targetOfStored, titleOfTarget } from '../servers/target';

/** Two versions, item by item. It has passed no check on the way to a model yet. */
export interface Comparison {
  readonly title: string;
  readonly servers: readonly Server[];
  readonly pairs: readonly Pair[];
}

interface Parts {
  readonly registry: Registry;
  readonly uriSecrets: UriSecrets;
  readonly inspector: Inspector;
  readonly runJob: RunJob;
  readonly gatherer: Gatherer;
  readonly history: AttachmentHistory;
}

const timeOf = (draft: Draft | undefined): string => new Date(draft?.provenance.readAt ?? 0).toLocaleTimeString();

function titleOf(before: Target, after: Target, pairs: readonly Pair[]): string {
  const isSameServer = before.server === after.server;
  if (before.uri !== after.uri) {
    const nameOf = (side: Target): string => (isSameServer ? '' : `${side.server.name} · `) + titleOfTarget(side);
    return `${nameOf(before)} ↔ ${nameOf(after)}`;
  }
  const times = `${timeOf(pairs.find((pair) => pair.before)?.before)} ↔ ${timeOf(pairs.find((pair) => pair.after)?.after)}`;
  return `${titleOfTarget(after)} (${isSameServer ? times : `${before.server.name} ↔ ${after.server.name}`})`;
}

/** Compares resources, versions and what was attached. */
export class Comparisons {
  constructor(private readonly parts: Parts) {}

  async of(before: Target, after: Target, signal: AbortSignal): Promise<Comparison> {
    const old = await this.#draftsOf(before, signal);
    const current = await this.#draftsOf(after, signal);
    const [onlyOld] = old;
    const isOneEach = onlyOld && old.length === 1 && current.length === 1 && before.uri !== after.uri;
    const pairs = isOneEach ? [{ before: onlyOld, after: current[0] }] : pairByUri(old, current);
    if (pairs.length === 0) throw new Failure('not-found', 'Neither side has any content to compare.');
    return { title: titleOf(before, after, pairs), servers: [before.server, after.server], pairs };
  }

  async withPrevious(target: Target, signal: AbortSignal): Promise<Comparison> {
    const { server, uri } = target;
    const content = await contentOf(target, signal, true);
    const [previous] = server.cache.bodies.before(content);
    if (!previous) {
      throw new Failure('not-found', `No different version of ${titleOfTarget(target)} has been read in this window.`);
    }
    return this.of({ server, uri, content: previous }, { server, uri, content }, signal);
  }

  /** What was attached, against the same part of the source, treated in the same way. */
  async withSource(
    record: Attachment,
    signal: AbortSignal,
    isChosen: (item: AttachedItem) => boolean = () => true,
  ): Promise<Comparison> {
    if (isExpired(record)) throw new Failure('not-found', 'The snapshot has expired, so nothing is left to compare.');
    const bodies = bodiesIn((await this.parts.history.snapshots.read(record.file)).toString());
    if (bodies.length !== record.items.length)
      throw new Failure('not-found', 'The snapshot has been erased or altered.');
    const servers = new Set<Server>();
    const pairs: Pair[] = [];
    const sources = await this.#sourcesOf(record.items.filter(isChosen), signal);
    for (const { target, items, drafts } of sources) {
      servers.add(target.server);
      const left = [...drafts];
      for (const item of items) {
        const index = left.findIndex(({ provenance }) => provenance.uri === item.uri);
        const source =
          index < 0 ? drafts.find(({ provenance }) => provenance.uri === item.uri) : left.splice(index, 1)[0];
        const body = bodies[record.items.indexOf(item)] ?? '';
        const after = source && (await this.#asAttached(source, item));
        pairs.push({ before: await this.#fromSnapshot(item, body, target, source), after });
      }
      const wasAllAttached = items.length === (items[0]?.itemCount ?? items.length);
      for (const added of wasAllAttached ? left : []) pairs.push({ before: undefined, after: comparable(added) });
    }
    return { title: `${record.title} (attached ↔ now)`, servers: [...servers], pairs };
  }

  /** The sides that differ, for two text tabs. `pairsOf` puts what was delivered together again. */
  asSides({ pairs }: Comparison): Request & { pairsOf(delivered: readonly Draft[]): Pair[] } {
    const changed = changedPairs(pairs);
    return { drafts: sidesOf(changed), combine: flattenedSides, pairsOf: (sides) => withSides(changed, sides) };
  }

  asDifference({ pairs }: Comparison): Request {
    const changed = changedPairs(pairs);
    const combine: Request['combine'] = async (sides, signal) =>
      differencesOf(withSides(changed, await flattenedSides(sides)), this.parts.runJob, signal);
    return { drafts: sidesOf(changed), combine };
  }

  /** For the user's eyes alone: nothing in it is redacted or withheld. */
  async asUnifiedText({ pairs }: Comparison, signal: AbortSignal): Promise<string> {
    const differences = await differencesOf(pairs, this.parts.runJob, signal);
    const names = changedPairs(pairs).map(itemTitle);
    return differences.map(({ text }, index) => `diff ${names[index] ?? ''}\n${text}\n`).join('\n');
  }

  /** What the lines of a diff editor would not show. */
  remarks(pairs: readonly Pair[]): string[] {
    return pairs.flatMap((pair) => {
      const remark = pair.before && pair.after && remarkOn(pair);
      if (!remark) return [];
      return pairs.length > 1 ? `${itemTitle(pair)}: ${remark}` : remark;
    });
  }

  async #draftsOf(target: Target, signal: AbortSignal): Promise<Draft[]> {
    const content = await contentOf(target, signal);
    if (content.items.length === 0) return [];
    return (await this.parts.gatherer.draftsOf({ ...target, content }, { mayAsk: true, signal })).map(comparable);
  }

  /** Each resource once, read afresh. One that is deleted has no drafts. */
  async #sourcesOf(
    chosen: readonly AttachedItem[],
    signal: AbortSignal,
  ): Promise<{ target: Target; items: AttachedItem[]; drafts: Draft[] }[]> {
    const sources: { target: Target; items: AttachedItem[]; drafts: Draft[] }[] = [];
    for (const item of chosen) {
      const known = sources.find(({ items }) => items.some(({ ref }) => isSameStoredRef(ref, item.ref)));
      if (known) {
        known.items.push(item);
        continue;
      }
      const target = await targetOfStored(this.parts, item.ref);
      const drafts = await this.parts.gatherer
        .draftsOf(target, { refresh: true, mayAsk: true, signal })
        .catch((error: unknown) => {
          if (isFailure(error, 'not-found')) return [];
          throw error;
        });
      sources.push({ target, items: [item], drafts });
    }
    // As when it was attached, a secret of one resource is redacted in all.
    const known = sources.flatMap(({ target }) => target.server.session.secrets);
    const shared = await withSharedSecrets(
      sources.flatMap(({ drafts }) => drafts),
      known,
      signal,
    );
    return sources.map((source) => ({ ...source, drafts: shared.splice(0, source.drafts.length) }));
  }

  async #asAttached(source: Draft, item: AttachedItem): Promise<Draft> {
    if (!hasText(source)) return byHash(source);
    const part = await selected(source, item.selection, this.parts.runJob).catch((error: unknown) => {
      // The section or the lines are gone, which the comparison shows as an empty side.
      if (isFailure(error, 'not-found')) return withSpans(source, []);
      throw error;
    });
    const flat = await flattened({ ...part, shouldRedact: item.changes.includes('redacted') });
    const hadLongLines = item.changes.some((change) => change.startsWith('long lines'));
    const { text, changes } = await altered(flat.text, hadLongLines ? [LONG_LINES] : []);
    return this.#scanned({ ...flat, text: endedLine(text), changes: [...flat.changes, ...changes] });
  }

  async #fromSnapshot(
    item: AttachedItem,
    text: string,
    { server, uri }: Target,
    source: Draft | undefined,
  ): Promise<Draft> {
    const { title, sha256, part, changes, readAt, version, wasListed, itemCount = 1 } = item;
    const mimeType = item.mimeType ?? source?.provenance.mimeType ?? 'text/plain';
    const compared = part === 'whole' ? undefined : part;
    const draft: Draft = {
      ref: { server: server.key, uri },
      title,
      provenance: {
        server: server.name,
        source: server.session.server.scope,
        uri: item.uri,
        mimeType,
        readAt,
        sha256,
        compared,
      },
      read: { version, itemCount, wasListed },
      text,
      changes,
      isMarkdown: false,
      // Only the source says for whom it is.
      doubts: source ? source.doubts.filter((doubt) => doubt !== 'described') : ['unknown-audience'],
      secrets: [],
    };
    return item.hasText ? this.#scanned(draft) : byHash(draft);
  }

  async #scanned(draft: Draft): Promise<Draft> {
    const { secrets, isComplete } = await this.parts.inspector.scan(draft.text);
    return { ...draft, secrets, doubts: isComplete ? draft.doubts : [...draft.doubts, 'unscanned'] };
  }
}
