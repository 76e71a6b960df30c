import type { Separator } from './csv';
import type { Span } from './span';

export interface Secret extends Span {
  /** What it seems to be: "GitHub token". */
  readonly kind: string;
  /** The same value may be harmless elsewhere, so it is not looked for there. */
  readonly isGuess?: true;
}

/** What the scan is told of a text. */
export interface ScannedFile {
  /** The path in its URI, and the name under which it is listed. */
  readonly paths: readonly string[];
  /** As highlight.js names it. */
  readonly language: string | undefined;
}

export interface Pattern {
  readonly source: string;
  readonly isRegExp: boolean;
  readonly matchCase: boolean;
}

/** The span is the whole line with its line end. */
export interface LineMatch extends Span {
  /** One-based. */
  readonly line: number;
  readonly match: Span;
}

/** Some neighbouring matches in a text, which may have millions. */
export interface Matches {
  readonly listed: readonly Span[];
  /** How many come before those. */
  readonly skipped: number;
  readonly count: number;
}

export interface Worksheet extends Span {
  readonly name: string;
}

/** A document as Markdown. */
export interface DocumentText {
  readonly text: string;
  /** The text links to the first as `embedded:1`. */
  readonly images?: readonly Uint8Array[];
  /** Where each page's text is. */
  readonly pages?: readonly Span[];
  /** Where each sheet's CSV is. */
  readonly sheets?: readonly Worksheet[];
}

/** How a text marks its structure. */
export type Syntax = 'markdown' | 'asciidoc' | 'rst' | 'html' | 'openapi' | 'table' | 'plain';

/** From a heading to the next one of its level or a higher one. Level zero is what comes before the first. */
export interface Section extends Span {
  readonly title: string;
  /** Its title, with as much more as tells it from the others: `Deploy > Steps`. */
  readonly name: string;
  readonly level: number;
}

/** Shared memory holds UTF-8. */
type PostedText = string | SharedArrayBuffer;

/** Work whose duration the content decides. It runs in a thread or a process that is ended at the deadline. */
export interface Jobs {
  findSecrets(input: { text: string; file?: ScannedFile | undefined }): Promise<Secret[]>;
  findLines(input: { text: string; pattern: Pattern; limit: number }): Promise<LineMatch[]>;
  /** With a separator, it looks in each cell of a table. Only the matches around the offset `near` are listed. */
  findMatches(input: { text: PostedText; pattern: Pattern; near: number; separator?: Separator }): Promise<Matches>;
  gunzip(input: { bytes: Uint8Array }): Promise<Uint8Array>;
  /** `format` names a row of the table of document formats. */
  readDocument(input: { format: string; bytes: Uint8Array }): Promise<DocumentText>;
  sections(input: { text: string; syntax: Syntax }): Promise<Section[]>;
  /** The hunks of a unified diff. */
  difference(input: { before: string; after: string }): Promise<string>;
}

export type JobInput<Name extends keyof Jobs> = Parameters<Jobs[Name]>[0];
export type JobOutput<Name extends keyof Jobs> = Awaited<ReturnType<Jobs[Name]>>;

/** Fails as `timeout` at the deadline. */
export type RunJob = <Name extends keyof Jobs>(
  name: Name,
  input: JobInput<Name>,
  signal?: AbortSignal,
) => Promise<JobOutput<Name>>;

export interface JobRequest {
  readonly name: keyof Jobs;
  readonly input: unknown;
}

export type JobReply =
  | { readonly output: unknown }
  | { readonly error: string }
  /** The amount of memory that it was allowed. It is still at work, and must be ended. */
  | { readonly exceeded: string };
