import { type Failure, toFailure } from '../base/failure';
import { eachInSlices } from '../base/slices';
import type { Target } from '../servers/target';
import type { Excerpt } from './excerpt';

/** A resource or an item that was chosen and does not go out. */
export interface LeftOut {
  readonly title: string;
  readonly failure: Failure;
  /** Where a whole resource is left out. */
  readonly target?: Target;
}

/** A choice that has a name and is attached again and again. Its chip gets the name, and its records the key. */
export interface Group {
  readonly key: string;
  readonly name: string;
  /** Hears what was read, before any question. */
  readonly onRead: (excerpts: readonly Excerpt[], leftOut: readonly LeftOut[]) => void;
  /** Hears that it went out, and gives sentences on how it differs from the last time. */
  readonly onSent: () => Promise<string[]>;
}

/** How the content is brought within the budget. Without one, the user is asked when it is over, and an agent gets its first page. */
export type Fit =
  /** The user is asked for a part, even within the budget. */
  | { readonly type: 'choose' }
  /** The best come first, and as many of them as fit are taken. */
  | { readonly type: 'best' }
  | { readonly type: 'page'; readonly cursor: string | undefined };

/** Resources to read. */
export interface ResourceRequest {
  readonly targets: readonly Target[];
  /** What was chosen too, and is already known to be missing. */
  readonly leftOut?: readonly LeftOut[];
  readonly refresh?: boolean | undefined;
  readonly group?: Group | undefined;
  readonly fit?: Fit | undefined;
}

/** Text that we have put together of what servers sent: a list of entries, or the sides of a comparison. */
export interface ExcerptRequest {
  readonly excerpts: readonly Excerpt[];
  readonly group?: undefined;
  /** Makes other excerpts of all of these, once their secrets are settled. With one withheld, nothing is sent. */
  readonly combine?: (excerpts: readonly Excerpt[], shouldRedact: boolean, signal: AbortSignal) => Promise<Excerpt[]>;
}

export type Request = ResourceRequest | ExcerptRequest;

function joinedNotes(earlier: string | undefined, later: string | undefined): string | undefined {
  if (!earlier || !later) return earlier ?? later;
  return earlier.includes(later) ? earlier : `${earlier} ${later}`;
}

/** A target, or a resource to search. */
type Named = Pick<Target, 'server' | 'uri'> & Partial<Target>;

/** Equal for targets that name the same part of the same resource. */
export function keyOfTarget({ server, uri, item, selection }: Named): string {
  const part = item === undefined && !selection ? '' : JSON.stringify([item, selection]);
  return `${server.key}\n${part}\n${uri}`;
}

/** What is named twice is there once, in its first place and with both notes. It may run if either may. */
export async function distinctTargets<T extends Named>(lists: readonly (readonly T[])[]): Promise<T[]> {
  const distinct = new Map<string, T>();
  const add = (target: T): void => {
    const key = keyOfTarget(target);
    const earlier = distinct.get(key);
    const kept = earlier?.mayRunLookup ? earlier : target;
    distinct.set(key, earlier ? { ...kept, note: joinedNotes(earlier.note, target.note) } : target);
  };
  for (const targets of lists) await eachInSlices(targets, add);
  return [...distinct.values()];
}

/** The request for a choice that could not be found, which names it as left out. */
export function leftOutFor(title: string, error: unknown): ResourceRequest {
  const failure = toFailure(error);
  if (failure.kind === 'cancelled') throw failure;
  return { targets: [], leftOut: [{ title, failure }] };
}

export async function requestOrLeftOut(title: string, find: () => Promise<Target[]>): Promise<ResourceRequest> {
  const found = await find().catch(toFailure);
  return found instanceof Error ? leftOutFor(title, found) : { targets: found };
}

/** Several choices as one. Only a single one keeps its group. */
export async function joinedRequests(requests: readonly ResourceRequest[]): Promise<ResourceRequest> {
  if (requests[0] && requests.length === 1) return requests[0];
  return {
    targets: await distinctTargets(requests.map(({ targets }) => targets)),
    leftOut: requests.flatMap(({ leftOut = [] }) => leftOut),
    refresh: requests.some(({ refresh }) => refresh),
    fit: requests.find(({ fit }) => fit)?.fit,
  };
}
