import * as z from 'zod';
import type { RawItem, ResourceEntry } from '../../base/resource';
import { Failure } from '../../base/failure';
import type { ToolValues } from '../../base/tool';
import type { ReadingTools } from '../adapter';

export interface LinkContent {
  readonly item: RawItem;
  readonly name: string;
  readonly related?: readonly ResourceEntry[];
}

/** An issue, a change, a page or a file, as far as its address tells. */
export interface Link {
  /** `shop/checkout#41` */
  readonly name: string;
  /** The tool by which a server can read it, and values that the tool takes. */
  readonly needs: readonly [tool: string, ...values: string[]];
  read(tools: ReadingTools, signal: AbortSignal): Promise<LinkContent>;
}

/** The adapter for the links of one kind of site. */
export interface Site {
  /** Fits its server's command line, and the names of the settings that give that server its host. */
  readonly mention: RegExp;
  /** The host of a server that is given none. */
  readonly defaultHost?: string;
  linkAt(url: URL): Link | undefined;
}

/** Calls a tool, or one method of it, that answers with data. */
export type Ask = <T>(name: string, schema: z.ZodType<T>, values?: ToolValues) => Promise<T>;

export const hostOf = (address: string): string | undefined =>
  URL.canParse(address) ? new URL(address).host.replace(/^www\./, '') : undefined;

/** A server asks its own host, whatever the link says, and the same path there is another thing. */
export function assertSameHost(link: URL, answered: string | undefined): void {
  const host = hostOf(answered ?? '');
  if (host === hostOf(link.href)) return;
  const reason = host ? `This server reads ${host}` : 'This server does not say which host it reads';
  throw new Failure('denied', `${reason}, and the link is to ${link.host}. Use a server for that host.`);
}

/** A person, a label or a state, which servers give as a word or as an object. */
export const named = z
  .union([
    z.string(),
    z
      .record(z.string(), z.unknown())
      .transform(({ login, username, display_name, name, title }) => login ?? username ?? display_name ?? name ?? title)
      .pipe(z.string()),
  ])
  .optional()
  .catch(undefined);
export const allNamed = z.array(named).catch([]);
/** Servers leave out a text that is empty. */
export const text = z
  .string()
  .nullish()
  .transform((value) => value ?? '');
