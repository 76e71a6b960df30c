import type { Jobs } from './jobs';

export interface JobRequest {
  readonly name: keyof Jobs;
  readonly input: unknown;
}

export type JobReply =
  | { readonly output: unknown }
  | { readonly error: string }
  /** The amount of memory that it was allowed. It is still at work, and must be ended. */
  | { readonly exceeded: string };
