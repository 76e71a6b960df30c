import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { existsSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import spawn from 'cross-spawn';
import { Failure, messageOf } from '../../core/model/failure';
import type { StdioLaunch } from '../../core/model/configured-server';
import type { Channel, ChannelHost } from './channel';
import { LineSplitter } from './framing';
import { IS_WINDOWS, ProcessTree } from './process-tree';

const STDERR_LINE_BYTES = 16_384;
const STDERR_LINES_KEPT = 12;
/** How long the exit and the last output wait for each other. A grandchild can hold the pipes open for ever. */
const DRAIN_MS = 500;

/** The program never ran. */
export class Unstartable extends Failure {}

/** Ours, because the SDK's cannot end a process tree, and closes the connection when one message is too large. */
export function openStdio(launch: StdioLaunch, host: ChannelHost): Channel {
  const child = start(launch);
  const tree = ProcessTree.of(child);

  const stdout = new LineSplitter(() => host.limits().maxResponseBytes, host.receiveFrame);
  child.stdout.on('data', (chunk: Buffer) => stdout.push(chunk)).on('end', () => stdout.end());

  const lastWords: string[] = [];
  const stderr = new LineSplitter(
    () => STDERR_LINE_BYTES,
    (frame) => {
      if (typeof frame !== 'string' && frame.tail === undefined) return;
      const line = stripVTControlCharacters(typeof frame === 'string' ? frame : `${frame.head}…`).trimEnd();
      if (!line) return;
      host.log(`[stderr] ${line}`);
      lastWords.push(line);
      if (lastWords.length > STDERR_LINES_KEPT) lastWords.shift();
    },
  );
  child.stderr.on('data', (chunk: Buffer) => stderr.push(chunk));
  // A broken pipe means that the server is gone, and its exit says why.
  for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.on('error', () => undefined);

  const broken = new Promise<Failure>((resolve) => {
    const report = (): void => {
      stderr.end();
      resolve(exitFailure(child, lastWords));
    };
    const reportSoon = (): void => void setTimeout(report, DRAIN_MS).unref();
    child.on('error', (error) => resolve(startFailure(launch, error)));
    child.on('close', report).on('exit', reportSoon).stdout.on('end', reportSoon);
  });

  return {
    kind: 'stdio',
    broken,
    send(message) {
      child.stdin.write(`${JSON.stringify(message)}\n`);
      return Promise.resolve();
    },
    async close() {
      child.stdin.end();
      await tree?.end();
      for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.destroy();
    },
  };
}

function start(launch: StdioLaunch): ChildProcessWithoutNullStreams {
  const { command, args, cwd, env } = launch;
  try {
    // On Windows, detaching would open a console window instead of a process group.
    const options = { cwd, env, detached: !IS_WINDOWS, windowsHide: true };
    return spawn(command, args, options) as ChildProcessWithoutNullStreams;
  } catch (error) {
    throw startFailure(launch, error);
  }
}

function startFailure({ command, cwd }: StdioLaunch, cause: unknown): Failure {
  const fail = (message: string): Failure => new Unstartable('unavailable', message, { cause });
  const { code = messageOf(cause) } = cause as NodeJS.ErrnoException;
  if (!existsSync(cwd)) return fail(`The working folder "${cwd}" does not exist. Correct "cwd" in the configuration.`);
  if (code === 'ENOENT') return fail(`The program "${command}" was not found. Install it, or give its full path.`);
  if (code === 'EACCES') return fail(`The program "${command}" may not be run. Check its permissions.`);
  return fail(`The program "${command}" could not be started (${code}). Check its configuration.`);
}

function exitFailure({ exitCode, signalCode }: ChildProcessWithoutNullStreams, lastWords: string[]): Failure {
  const signalled = signalCode ? `was ended by ${signalCode}` : 'closed its output';
  const what = exitCode === null ? signalled : `exited with code ${exitCode}`;
  const output = lastWords.length > 0 ? ` Its last output:\n${lastWords.join('\n')}` : ' It gave no reason.';
  return new Failure('unavailable', `The server ${what}.${output}`);
}
