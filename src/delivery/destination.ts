import type { Secret } from '../base/jobs';
import type { Alteration } from './changes';
import type { Envelope } from './envelope';
import type { Excerpt } from './excerpt';
import type { Doubt, PreparedItem } from './prepared-item';
import type { Group, LeftOut } from './request';

/** Runs work that may take long, where the user can see it and cancel it. */
export type Progress = <T>(
  title: string,
  work: (signal: AbortSignal, report: (message: string) => void) => Promise<T>,
) => Promise<T>;

/** `described`: only a description of the item could be sent. A credential is asked about as a secret. */
export type Concern = Exclude<Doubt, 'credential'> | 'described';

export interface Budget {
  /** The most tokens that go out without a question. */
  readonly tokens: number;
  /** Past this, the destination itself drops text, however the user answers. */
  readonly ceiling?: number;
}

/** The questions on the way to a model. Each rejects as `cancelled` when the user backs out. */
export interface Reviewer {
  /** `rest` is an answer only where there is one. */
  concern(concern: Concern, items: readonly PreparedItem[], hasRest: boolean): Promise<'rest' | 'anyway'>;
  secrets(found: readonly { readonly item: PreparedItem; readonly secret: Secret }[]): Promise<'redact' | 'unchanged'>;
  /** A part within the budget, or more if the user insists. */
  part(excerpts: readonly Excerpt[], budget: Budget): Promise<readonly Excerpt[]>;
}

/** One action of the user's. */
export interface Action extends Pick<Destination<unknown>, 'progress' | 'budget'> {
  readonly reviewer: Reviewer;
  readonly group?: Group | undefined;
}

/** A place from which content reaches a model. It is given only what `Delivery.deliver` has let through. */
export interface Destination<Result> {
  /** Its name in the trace. */
  readonly method: string;
  /** Whether a model is sure to be offered it, for the trace. */
  readonly toChat: boolean;
  readonly takesImages?: boolean;
  readonly alterations?: readonly Alteration[];
  /** The most that its reader takes at once, if it reads in parts. No envelope is larger, nor is a page. */
  readonly chunkBytes?: number | undefined;
  /** Without one nobody can be asked: secrets are redacted, the doubtful is withheld, and the rest comes in pages. */
  readonly reviewer?: Reviewer;
  readonly progress: Progress;
  budget(excerpts: readonly Excerpt[]): Promise<Budget> | Budget;
  /** A smaller budget, where what is there already leaves these excerpts no room. */
  makeRoom?(excerpts: readonly Excerpt[], shouldRedact: boolean): Promise<Budget | undefined>;
  send(envelopes: readonly Envelope[], leftOut: readonly LeftOut[]): Promise<Result> | Result;
}

export interface Outcome<Result> {
  /** Undefined where everything was left out. */
  readonly sent: Result | undefined;
  readonly envelopes: readonly Envelope[];
  readonly leftOut: readonly LeftOut[];
  /** Where the next page begins, for a destination that gets pages. */
  readonly cursor?: string | undefined;
}

/** For where nobody watches. */
export function unwatched(signal = new AbortController().signal): Progress {
  return (_title, work) => work(signal, () => undefined);
}

/** A destination with nobody to ask, which leaves the envelopes of the outcome to its caller. */
export function toCaller(
  details: Pick<Destination<unknown>, 'method' | 'toChat' | 'progress'>,
  tokens = Infinity,
): Destination<true> {
  return { ...details, budget: () => ({ tokens }), send: () => true };
}
