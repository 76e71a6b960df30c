import { runInNewContext } from 'node:vm';

/** Undefined where the work took too long. Nothing but a script's timeout can interrupt an expression and keep the thread. */
export function withinMs<T>(timeout: number, work: () => T): T | undefined {
  try {
    return runInNewContext('work()', { work }, { timeout }) as T;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return undefined;
    throw error;
  }
}
