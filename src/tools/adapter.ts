import { unescape } from 'node:querystring';
import type * as z from 'zod';
import type { BareConnection, ReadReply, ReadRequest } from '../base/connection';
import { Failure } from '../base/failure';
import { isRecord } from '../base/fields';
import type { NamedLink, ResourceEntry } from '../base/resource';
import type { Tool, ToolResult, ToolValues } from '../base/tool';
import { lookupUri } from './lookup-uri';
import { textOf, toolFailure } from './results';

export const SAMPLE_ROWS = 5;

type AdaptedReply = Omit<Extract<ReadReply, { type: 'contents' }>, 'type' | 'ttlMs'>;

/** Turns the tools of one known server into resources. */
export interface Adapter {
  /** A page at a time. After the last, it fails with the reason for whatever it had to leave out. */
  list(signal: AbortSignal): AsyncIterator<readonly ResourceEntry[], void>;
  /** `path` is the URI after its scheme, as decoded segments. A resource that has links comes with an `entry`. */
  read(path: readonly string[], request: ReadRequest): Promise<AdaptedReply>;
  /** Tools that are marked read-only and yet give nothing to read. */
  readonly notLookups?: RegExp;
  /** The values with which the server's lookups name this resource. */
  valuesOf?(path: readonly string[]): ReadonlyMap<string, string>;
}

export interface Adapted {
  readonly prefix: string;
  readonly adapter: Adapter;
}

export interface AdapterKind {
  /** What its URIs start with. */
  readonly prefix: string;
  /** The roles of the links that its resources can have. */
  readonly roles?: readonly NamedLink['role'][];
  /** False for any other server. */
  recognise(tools: ReadingTools): Adapter | false;
}

/** All that an adapter can reach: the tools that the server marks read-only. */
export class ReadingTools {
  readonly all: readonly Tool[];

  constructor(
    tools: readonly Tool[],
    private readonly connection: BareConnection,
  ) {
    this.all = tools.filter(({ effect }) => effect === 'reads');
  }

  find(name: string): Tool | undefined {
    return this.all.find((tool) => tool.name === name);
  }

  /** Whether there is such a tool, and it takes these values. */
  has(name: string, ...values: string[]): boolean {
    const tool = this.find(name);
    const properties = tool?.inputSchema.properties;
    return tool !== undefined && values.every((value) => isRecord(properties) && value in properties);
  }

  async call(name: string, values: ToolValues, signal: AbortSignal): Promise<ToolResult> {
    const tool = this.find(name);
    if (!tool) throw new Failure('denied', `The server does not mark ${name} as read-only.`);
    const reply = await this.connection.callTool({ tool, values, signal });
    if (reply.type === 'questions') throw new Failure('denied', `${name} asks a question first. Use it as a lookup.`);
    if (reply.isError) throw toolFailure(textOf(reply));
    return reply;
  }

  /** For a tool that answers with data, structured or as JSON in a text. */
  async data<T>(name: string, values: ToolValues, schema: z.ZodType<T>, signal: AbortSignal): Promise<T> {
    const result = await this.call(name, values, signal);
    return understood(name, schema, result.structured ?? textOf(result));
  }
}

export function notUnderstood(tool: string): Failure {
  const message = `The answer of ${tool} has a form that this extension does not know. The server's lookups still work.`;
  return new Failure('upstream', message);
}

/** Takes a value, or its JSON. */
export function understood<T>(tool: string, schema: z.ZodType<T>, answer: unknown): T {
  try {
    return schema.parse(typeof answer === 'string' ? JSON.parse(answer) : answer);
  } catch {
    throw notUnderstood(tool);
  }
}

/** Escapes no more than a link in a document does, so that such a link finds the listed entry. */
export function uriOf(prefix: string, path: readonly string[]): string {
  return prefix + path.map(encodedSegment).join('/');
}

function encodedSegment(segment: string): string {
  return /[^\w.-]/.test(segment) ? encodeURI(segment.toWellFormed()).replace(/[/?#]/g, encodeURIComponent) : segment;
}

export function pathOf(prefix: string, uri: string): string[] {
  return uri
    .slice(prefix.length)
    .split('/')
    .map((segment) => unescape(segment));
}

export function sampleLink(tool: string, values: Readonly<Record<string, string>>): NamedLink {
  return { role: 'sample', uri: lookupUri(tool, values), name: 'Sample Rows' };
}
