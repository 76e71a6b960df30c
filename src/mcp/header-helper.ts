import { spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { Readable } from 'node:stream';
import { cancelled, Failure, isFailure } from '../base/failure';
import { Deadline, unlessAborted } from '../base/signals';
import { readText } from './transport/body';
import { ProcessTree } from './transport/process-tree';

const MOST_OUTPUT_BYTES = 2 ** 20;

interface HelperOptions extends Pick<SpawnOptions, 'cwd' | 'env'> {
  readonly signal: AbortSignal;
  readonly timeoutMs: number;
}

function helperFailure(outcome: string): Failure {
  return new Failure('unavailable', `The "headersHelper" of this server ${outcome}. Run it in a terminal to see why.`);
}

/** Resolves with what a shell command printed. A failure quotes neither, and leaves nothing of it running. */
export async function runHeaderHelper(
  command: string,
  { cwd, env = process.env, signal, timeoutMs }: HelperOptions,
): Promise<string> {
  const tree = new ProcessTree(
    (options) => spawn(command, { ...options, cwd, shell: true, stdio: ['ignore', 'pipe', 'ignore'] }),
    env,
  );
  const child = tree.leader;
  using deadline = new Deadline(timeoutMs, signal);
  const output = readText(new Response(Readable.toWeb(child.stdout)), MOST_OUTPUT_BYTES);
  try {
    const [text] = await unlessAborted(Promise.all([output, once(child, 'exit')]), deadline.signal);
    if (child.exitCode !== 0) throw helperFailure(`failed with code ${child.exitCode ?? child.signalCode ?? ''}`);
    // It may have started an agent that keeps its credentials.
    tree.release();
    return text;
  } catch (error) {
    tree.kill();
    if (signal.aborted) throw cancelled();
    if (isFailure(error, 'timeout')) throw helperFailure(`did not end within ${timeoutMs / 1000} seconds`);
    if (isFailure(error, 'too-large')) throw helperFailure('printed too much');
    throw isFailure(error) ? error : helperFailure('could not be started');
  }
}
