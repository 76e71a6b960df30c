import { type FailureKind, toFailure } from './failure';

/** Only `uri` can hold text from outside, and it is recorded as a digest. */
export interface TraceEvent {
  /** A protocol method, or `connect`, `attach`, `copy`, `agent/read`, `agent/search` or `web/fetch`. */
  readonly method: string;
  readonly uri?: string;
  readonly page?: number;
  readonly entries?: number;
  readonly subscription?: string;
  /** How many notifications this record stands for. */
  readonly notifications?: number;
  readonly cache?: 'hit' | 'miss' | 'joined' | 'bypassed';
  /** The kinds of the items, and the codes of their findings. */
  readonly verdict?: readonly string[];
  readonly bytes?: number;
  readonly tokens?: number;
  readonly truncated?: boolean;
  readonly latencyMs?: number;
  readonly failure?: FailureKind;
  readonly toChat?: boolean;
}

export type Recorder = (event: TraceEvent) => void;

/** Records `event` with the latency and the outcome of `work`. */
export async function timed<T>(
  record: Recorder | undefined,
  event: TraceEvent,
  work: () => Promise<T>,
  describe: (result: T) => Partial<TraceEvent> = () => ({}),
): Promise<T> {
  const start = performance.now();
  try {
    const result = await work();
    record?.({ ...event, latencyMs: performance.now() - start, ...describe(result) });
    return result;
  } catch (error) {
    record?.({ ...event, latencyMs: performance.now() - start, failure: toFailure(error).kind });
    throw error;
  }
}
