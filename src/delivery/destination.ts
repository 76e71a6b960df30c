import type { Doubt, Draft } from './draft';
import type { Alteration, Envelope } from './envelope';
import type { Failure } from '../base/failure';
import type { Secret } from '../base/jobs';
import type { Target } from '../servers/target';

/** Runs work that may take long, where the user can see it and cancel it. */
export type Progress = <T>(
  title: string,
  work: (signal: AbortSignal, report: (message: string) => void) => Promise<T>,
) => Promise<T>;

/** The questions on the way to a model. Each rejects as `cancelled` when the user backs out. */
export interface Reviewer {
  /** `rest` is an answer only where there is one. */
  doubt(doubt: Doubt, drafts: readonly Draft[], hasRest: boolean): Promise<'rest' | 'anyway'>;
  secrets(found: readonly { readonly draft: Draft; readonly secret: Secret }[]): Promise<'redact' | 'unchanged'>;
  /** A part within the budget, or more if the user insists. */
  part(drafts: readonly Draft[], budget: number): Promise<readonly Draft[]>;
}

/** A resource or an item that was chosen and does not go out. */
export interface LeftOut {
  readonly title: string;
  readonly failure: Failure;
  /** Where a whole resource is left out. */
  readonly target?: Target;
}

/** A place from which content reaches a model. It is given only what `Delivery.deliver` has let through. */
export interface Destination<Result> {
  /** Its name in the trace. */
  readonly method: string;
  /** Whether a model is sure to be offered it, for the trace. */
  readonly toChat: boolean;
  readonly takesImages: boolean;
  readonly alterations: readonly Alteration[];
  /** Without one nobody can be asked: secrets are redacted, the doubtful is withheld, and the rest comes in parts. */
  readonly reviewer?: Reviewer;
  readonly progress: Progress;
  /** The most tokens that these drafts may come to. */
  budget(drafts: readonly Draft[]): Promise<number> | number;
  /** A smaller budget, where what is there already leaves these drafts no room. */
  makeRoom?(drafts: readonly Draft[]): Promise<number | undefined>;
  send(envelopes: readonly Envelope[]): Promise<Result> | Result;
}

export interface Outcome<Result> {
  /** Undefined where everything was left out. */
  readonly sent: Result | undefined;
  readonly leftOut: readonly LeftOut[];
  /** Where the next part begins, for a destination that gets parts. */
  readonly cursor?: string | undefined;
}

/** For where nobody watches. */
export function unwatched(signal = new AbortController().signal): Progress {
  return (_title, work) => work(signal, () => undefined);
}
