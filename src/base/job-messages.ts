import type { Jobs } from './jobs';

export interface JobRequest {
  readonly name: keyof Jobs;
  readonly input: unknown;
}

export type JobReply = { readonly output: unknown } | { readonly error: string };
