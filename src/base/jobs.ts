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

export interface MarkdownDocument {
  readonly text: string;
  /** The text links to the first as `embedded:1`. */
  readonly images: readonly Uint8Array[];
}

export interface Sheet {
  readonly name: string;
  readonly csv: string;
  /** Markdown for what is drawn over the cells. */
  readonly drawings: readonly string[];
}

/** From a heading to the next one of its level or a higher one. Level zero is what comes before the first. */
export interface Section extends Span {
  readonly title: string;
  /** Its title, with as much more as tells it from the others: `Deploy > Steps`. */
  readonly name: string;
  readonly level: number;
}

/** Work whose duration the content decides. It runs in a thread or a process that is ended at the deadline. */
export interface Jobs {
  findSecrets(input: { text: string; file?: ScannedFile | undefined }): Promise<Secret[]>;
  findLines(input: { text: string; pattern: Pattern; limit: number }): Promise<LineMatch[]>;
  /** The first `limit` matches that are not empty. */
  findSpans(input: { text: string; pattern: Pattern; limit: number }): Promise<Span[]>;
  findInCells(input: { text: string; separator: Separator; pattern: Pattern; limit: number }): Promise<Span[]>;
  gunzip(input: { bytes: Uint8Array }): Promise<Uint8Array>;
  readWord(input: { bytes: Uint8Array }): Promise<MarkdownDocument>;
  readWorkbook(input: { bytes: Uint8Array }): Promise<Sheet[]>;
  readNotebook(input: { text: string }): Promise<MarkdownDocument>;
  /** The text of each page. */
  pdfText(input: { bytes: Uint8Array }): Promise<string[]>;
  markdownSections(input: { text: string }): Promise<Section[]>;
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
