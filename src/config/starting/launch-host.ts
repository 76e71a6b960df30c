import pLimit from 'p-limit';
import type { ConfiguredServer, FileLine } from '../../base/configured-server';
import type { Store } from '../../base/store';
import type { Input } from '../entry-schema';
import type { Environment } from '../machine';
import type { ServerConfig } from '../server-configs';
import { unlessAborted } from '../../base/signals';
import { cancelled } from '../../base/failure';
import type { Surroundings } from './variables';

export interface ApprovalQuestion {
  readonly message: string;
  readonly detail: string;
  readonly location: FileLine | undefined;
  /** The same question about all the servers of its file that wait for approval. */
  readonly together?: { readonly count: number; readonly message: string; readonly detail: string } | undefined;
}

export interface InputQuestion {
  readonly server: ConfiguredServer;
  readonly id: string;
  readonly input: Input;
}

export interface Asking {
  readonly interactive: boolean;
  readonly signal: AbortSignal;
}

/** What starting a server needs from the editor and the machine. */
export interface LaunchHost {
  readonly configs: () => Promise<readonly ServerConfig[]>;
  readonly surroundings: () => Surroundings;
  /** Hears of every file that a started server depends on, whenever they change. */
  readonly watchEnvFiles: (paths: readonly string[]) => void;
  readonly store: Store;
  readonly askApproval: (question: ApprovalQuestion) => Promise<boolean | 'all'>;
  /** Undefined when the user cancels. */
  readonly askInput: (question: InputQuestion, signal: AbortSignal) => Promise<string | undefined>;
  readonly runCommand: (command: string, args: readonly unknown[]) => Promise<unknown>;
  /** Resolves with what the shell command printed. */
  readonly runHelper: (
    command: string,
    place: { readonly cwd: string | undefined; readonly env: Environment },
    signal: AbortSignal,
  ) => Promise<string>;
}

/** Lets one question be open at a time: a second quick pick would dismiss the first. */
export class PromptQueue {
  readonly #inTurn = pLimit(1);

  /** Rejects as soon as `signal` aborts. A dialog cannot be closed from outside, so its turn still lasts. */
  take<Result>(signal: AbortSignal, ask: () => Promise<Result>): Promise<Result> {
    const turn = this.#inTurn(() => (signal.aborted ? Promise.reject(cancelled()) : ask()));
    return unlessAborted(turn, signal);
  }
}
