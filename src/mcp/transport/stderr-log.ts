import { stripVTControlCharacters } from 'node:util';
import { type Frame, LineSplitter } from './framing';

const LINE_BYTES = 16_384;
const LINES_KEPT = 12;
/** Lines with a longer pause between them are not about the same event. */
const BURST_MS = 1000;
/** As Node, Python, Java, Go, Rust, npm and shells begin to say what went wrong. */
const ERROR_LINE =
  /^(?:[\w.$]*(?:Error|Exception)\b|(?:npm )?(?:error|[Ff]atal|[Pp]anic)\b)|(?:Error|Exception)(?: \[\w+\])?: |\b(?:ERROR|FATAL|panicked at|command not found)\b/;

/** Passes a server's stderr to its log, and keeps what would explain a crash. */
export class StderrLog {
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
