import { Failure, isFailure } from '../base/failure';
import { groupedBy } from '../base/groups';
import { digestOf } from '../base/json-digest';
import type { AttachedItem, Attachment } from '../delivery/attachment-record';
import type { Excerpt } from '../delivery/excerpt';
import type { ReadingParts } from '../delivery/gather';
import type { AttachmentHistory, Restored } from '../delivery/history';
import { withSharedSecrets } from '../delivery/redaction';
import type { ExcerptRequest } from '../delivery/request';
import type { Server } from '../servers/server';
import { contentOf, type Target, targetOfStored, titleOfTarget } from '../servers/target';
import {
  changedPairs,
  comparable,
  differencesOf,
  flattenedSides,
  itemTitle,
  type Pair,
  remarkOn,
  sidesOf,
  withSides,
} from './difference';
import { type Identity, paired } from './pairing';
import { pairsWithSource } from './with-source';

/** Two versions, item by item. It has passed no check on the way to a model yet. */
export interface Comparison {
  readonly title: string;
  readonly servers: readonly Server[];
  readonly pairs: readonly Pair[];
}

const timeOf = (side: Excerpt | undefined): string => new Date(side?.item.provenance.readAt ?? 0).toLocaleTimeString();

/** By its place below its resource, so that two servers or folders can be compared too. */
function identityOf({ item: { ref, provenance, reading, text } }: Excerpt): Identity {
  const place = provenance.uri.startsWith(ref.uri) ? provenance.uri.slice(ref.uri.length) : provenance.uri;
  return { place, version: reading.version, text };
}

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
  constructor(private readonly parts: ReadingParts & { readonly history: AttachmentHistory }) {}

  async of(before: Target, after: Target, signal: AbortSignal): Promise<Comparison> {
    const old = await this.#sidesOf(before, signal);
    const current = await this.#sidesOf(after, signal);
    const [onlyOld] = old;
    const isOneEach = onlyOld && old.length === 1 && current.length === 1 && before.uri !== after.uri;
    const pairs = isOneEach
      ? [{ before: onlyOld, after: current[0] }]
      : paired(old, current, { before: old.map(identityOf), after: current.map(identityOf) });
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
    const resource = { server, uri, mayRunLookup: false };
    return this.of({ ...resource, content: previous }, { ...resource, content }, signal);
  }

  /** What was attached, against the same part of the source, treated in the same way. */
  async withSource(
    record: Attachment,
    signal: AbortSignal,
    isChosen: (item: AttachedItem) => boolean = () => true,
  ): Promise<Comparison> {
    const restored = (await this.parts.history.restore(record)).filter(({ attached }) => isChosen(attached));
    const rereads: { own: Restored[]; server: Server; current: Excerpt[] }[] = [];
    for (const own of groupedBy(restored, ({ attached }) => digestOf(attached.ref)).values()) {
      const target = await targetOfStored(this.parts, own[0].attached.ref, { mayRunLookup: true });
      rereads.push({ own, server: target.server, current: await this.#reread(target, signal) });
    }
    const servers = [...new Set(rereads.map(({ server }) => server))];
    // As when it was attached, a secret of one resource is redacted in all.
    const known = servers.flatMap(({ session }) => session.secrets);
    const all = rereads.flatMap(({ current }) => current);
    const flagged = await withSharedSecrets(all, known, signal);
    const pairs: Pair[] = [];
    for (const { own, current } of rereads) {
      const items = flagged.splice(0, current.length).map(({ item }) => item);
      pairs.push(...(await pairsWithSource(own, items, { ...this.parts, signal })));
    }
    return { title: `${record.title} (attached ↔ now)`, servers, pairs };
  }

  /** The sides that differ, for two text tabs. `pairsOf` puts what was delivered together again. */
  asSides({ pairs }: Comparison): ExcerptRequest & { pairsOf(delivered: readonly Excerpt[]): Pair[] } {
    const changed = changedPairs(pairs);
    return { excerpts: sidesOf(changed), combine: flattenedSides, pairsOf: (sides) => withSides(changed, sides) };
  }

  asDifference({ pairs }: Comparison): ExcerptRequest {
    const changed = changedPairs(pairs);
    return {
      excerpts: sidesOf(changed),
      combine: async (sides, shouldRedact, signal) =>
        differencesOf(withSides(changed, await flattenedSides(sides, shouldRedact)), this.parts.runJob, signal),
    };
  }

  /** For the user's eyes alone: nothing in it is redacted or withheld. */
  async asUnifiedText({ pairs }: Comparison, signal: AbortSignal): Promise<string> {
    const differences = await differencesOf(pairs, this.parts.runJob, signal);
    const names = changedPairs(pairs).map(itemTitle);
    return differences.map(({ item }, index) => `diff ${names[index] ?? ''}\n${item.text}\n`).join('\n');
  }

  /** What the lines of a diff editor would not show. */
  remarks(pairs: readonly Pair[]): string[] {
    return pairs.flatMap((pair) => {
      const remark = pair.before && pair.after && remarkOn(pair);
      if (!remark) return [];
      return pairs.length > 1 ? `${itemTitle(pair)}: ${remark}` : remark;
    });
  }

  async #sidesOf(target: Target, signal: AbortSignal): Promise<Excerpt[]> {
    const content = await contentOf(target, signal);
    if (content.items.length === 0) return [];
    return (await this.parts.gatherer.excerptsOf({ ...target, content }, { mayAsk: true, signal })).map(comparable);
  }

  /** A resource that is deleted has no items. */
  #reread(target: Target, signal: AbortSignal): Promise<Excerpt[]> {
    return this.parts.gatherer.excerptsOf(target, { refresh: true, mayAsk: true, signal }).catch((error: unknown) => {
      if (isFailure(error, 'not-found')) return [];
      throw error;
    });
  }
}
