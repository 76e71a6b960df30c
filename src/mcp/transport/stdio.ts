import type { ChildProcessWithoutNullStreams, SpawnOptions } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import spawn from 'cross-spawn';
import type { StdioLaunch } from '../../base/configured-server';
import { Failure, messageOf } from '../../base/failure';
import { serialize } from '../wire/messages';
import type { Channel, ChannelHost } from './channel';
import { type Frame, LineSplitter } from './framing';
import { Unreachable } from './http-failures';
import { ProcessTree } from './process-tree';
import { programOf } from './program';

/** How long the exit and the last output wait for each other. A grandchild can hold the pipes open for ever. */
const DRAIN_MS = 500;
const FRAMED =
  'The server puts a Content-Length header before each message, as language servers do. MCP has one message a ' +
  'line: look for an option or a newer version of the server that writes them so.';

/** Ours, because the SDK's cannot end a process tree, and closes the connection when one message is too large. */
export function openStdio(launch: StdioLaunch, host: ChannelHost): Channel {
  const program = programOf(launch);
  if (!program) throw startFailure(launch, { code: 'ENOENT' });
  const tree = new ProcessTree((options) => start({ ...launch, ...program }, options), program.env);
  const child = tree.leader;
  // A broken pipe means that the server is gone, and its exit says why.
  for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.on('error', () => undefined);

  const framing = new LengthFraming();
  const stdout = new LineSplitter(host.maxBytes, (frame) => {
    framing.see(frame);
    host.receiveFrame(frame);
  });
  const stdoutRead = drain(child.stdout, host, async (chunk) => {
    await stdout.push(chunk);
    if (framing.explains(stdout.unfinishedBytes)) host.broken(new Unreachable('unavailable', FRAMED));
  });
  const stderr = new StderrLog(host.log);
  const stderrRead = drain(child.stderr, host, (chunk) => stderr.push(chunk));

  const report = (): void => {
    const when = stdout.unfinishedBytes > 0 ? ' in the middle of a message' : '';
    host.broken(new Failure('unavailable', `The server ${describeExit(child)}${when}. ${stderr.lastWords()}`));
  };
  const reportSoon = (): void => void setTimeout(report, DRAIN_MS).unref();
  child.on('error', (error) => host.broken(startFailure(launch, error)));
  child.on('exit', reportSoon).on('close', () => void Promise.all([stdoutRead, stderrRead]).then(report));
  void stdoutRead.then(reportSoon);

  return {
    kind: 'stdio',
    send: (message) => writeSoon(child.stdin, `${serialize(message)}\n`),
    async close() {
      await tree.end(() => child.stdin.end());
      for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.destroy();
    },
  };
}

/** What is sent in one turn goes in one write, since waking the server costs more than a small request does. */
function writeSoon(pipe: Writable, line: string): Promise<void> {
  pipe.cork();
  process.nextTick(() => pipe.uncork());
  return new Promise((taken) => pipe.write(line, () => taken()));
}

/** Takes no chunk before the last is dealt with, so that a server which writes too fast waits for its pipe. */
async function drain(pipe: Readable, host: ChannelHost, take: (chunk: Buffer) => Promise<void>): Promise<void> {
  try {
    for await (const chunk of pipe) await take(chunk as Buffer);
  } catch (error) {
    const wasClosedByUs = (error as NodeJS.ErrnoException).code === 'ERR_STREAM_PREMATURE_CLOSE';
    if (!wasClosedByUs) host.log(`Could not read the server's output: ${messageOf(error)}`);
  }
}

const LINE_BYTES = 16_384;
const LINES_KEPT = 12;
/** Lines with a longer pause between them are not about the same event. */
const BURST_MS = 1000;
/** As Node, Python, Java, Go, Rust, npm and shells begin to say what went wrong. */
const ERROR_LINE =
  /^(?:[\w.$]*(?:Error|Exception)\b|(?:npm )?(?:error|[Ff]atal|[Pp]anic)\b)|(?:Error|Exception)(?: \[\w+\])?: |\b(?:ERROR|FATAL|panicked at|command not found)\b/;

/** Passes a server's stderr to its log, and keeps what would explain a crash. */
class StderrLog {
  readonly #splitter = new LineSplitter(
    () => LINE_BYTES,
    (frame) => this.#take(frame),
  );
  readonly #lastLines: string[] = [];
  /** Of the latest burst. A stack trace pushes it out of the last lines. */
  #firstError: string | undefined;
  #lastChunkAt = 0;

  constructor(private readonly log: (line: string) => void) {}

  push(chunk: Buffer): Promise<void> {
    if (Date.now() - this.#lastChunkAt > BURST_MS) this.#firstError = undefined;
    this.#lastChunkAt = Date.now();
    return this.#splitter.push(chunk);
  }

  lastWords(): string {
    this.#splitter.end();
    if (this.#lastLines.length === 0) return 'It gave no reason.';
    const output = `Its last output:\n${this.#lastLines.join('\n')}`;
    return this.#firstError === undefined ? output : `${this.#firstError}\n${output}`;
  }

  #take(frame: Frame): void {
    if (typeof frame !== 'string' && frame.tail === undefined) return;
    const line = stripVTControlCharacters(typeof frame === 'string' ? frame : `${frame.head}…`).trimEnd();
    if (!line) return;
    this.log(`[stderr] ${line}`);
    if (this.#firstError === undefined && ERROR_LINE.test(line)) this.#firstError = line;
    this.#lastLines.push(line);
    if (this.#lastLines.length > LINES_KEPT) this.#lastLines.shift();
  }
}

/** Notices a server whose first message follows a `Content-Length` header, and so never ends its line. */
class LengthFraming {
  #announced: number | undefined;
  #hasSentLine = false;

  see(frame: Frame): void {
    if (this.#hasSentLine || typeof frame !== 'string' || /^(?:content-type:|\s*$)/i.test(frame)) return;
    const length = /content-length: *([1-9]\d*)\s*$/i.exec(frame)?.[1];
    this.#announced = length === undefined ? undefined : Number(length);
    this.#hasSentLine = length === undefined && frame.includes('"jsonrpc"');
  }

  explains(unfinishedBytes: number): boolean {
    return this.#announced !== undefined && unfinishedBytes >= this.#announced;
  }
}

function start(launch: StdioLaunch, options: SpawnOptions): ChildProcessWithoutNullStreams {
  try {
    return spawn(launch.command, launch.args, { ...options, cwd: launch.cwd }) as ChildProcessWithoutNullStreams;
  } catch (error) {
    throw startFailure(launch, error);
  }
}

function startFailure({ command, cwd }: StdioLaunch, cause: unknown): Failure {
  const fail = (message: string): Failure => new Unreachable('unavailable', message, { cause });
  const { code = messageOf(cause) } = cause as NodeJS.ErrnoException;
  const isFolder = existsSync(cwd) && statSync(cwd).isDirectory();
  if (!isFolder) return fail(`The working folder "${cwd}" does not exist. Correct "cwd" in the configuration.`);
  const [, program] = /^(\S+)\s+\S/.exec(command) ?? [];
  // Not every space parts two arguments: the path of a program may have one.
  if (code === 'ENOENT' && program && (!/[\\/]/.test(program) || existsSync(resolve(cwd, program)))) {
    return fail(`"command" holds more than a program. Keep "${program}" there, and move the rest to "args".`);
  }
  if (code === 'ENOENT') return fail(`The program "${command}" was not found. Install it, or give its full path.`);
  if (code === 'EACCES') return fail(`The program "${command}" may not be run. Check its permissions.`);
  return fail(`The program "${command}" could not be started (${code}). Check its configuration.`);
}

function describeExit({ exitCode, signalCode }: ChildProcessWithoutNullStreams): string {
  if (exitCode !== null) return `exited with code ${exitCode}`;
  return signalCode ? `was ended by ${signalCode}` : 'closed its output';
}
