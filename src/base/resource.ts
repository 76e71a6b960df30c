import type { Finding } from './finding';

export interface ResourceRef {
  /** The `key` of a configured server, never the name that a server gives itself. */
  readonly server: string;
  /** Opaque: sent exactly as listed. Parse only a copy, and only for display. */
  readonly uri: string;
}

export type Audience = 'user' | 'assistant';

export interface Annotations {
  readonly audience?: readonly Audience[];
  /** From 0 to 1. */
  readonly priority?: number;
  /** Milliseconds since the epoch. */
  readonly lastModified?: number;
}

export interface Icon {
  readonly src: string;
  readonly theme?: 'light' | 'dark';
}

interface Listed {
  readonly name: string;
  readonly title?: string;
  readonly description?: string;
  readonly mimeType?: string;
  readonly annotations?: Annotations;
  readonly icons?: readonly Icon[];
  /** Unchecked, and only ever shown. */
  readonly _meta?: unknown;
}

/** What an adapter names beside a resource: a `related` one, a lookup for a `sample` of its rows, or a `remedy` for what it lacks. */
export interface NamedLink {
  readonly uri: string;
  readonly name: string;
  readonly role: 'related' | 'sample' | 'remedy';
}

export interface ResourceEntry extends Listed {
  readonly uri: string;
  readonly size?: number;
  /** An adapter's URI for it before the server's configuration grew, by which a set may still know its folder. */
  readonly formerUri?: string | undefined;
  /** These two come only with a read. */
  readonly links?: readonly NamedLink[];
  /** Like a lookup, it is read only when the user asks. */
  readonly isOnRequest?: boolean;
}

/** What is known of a template's variable beyond its name. */
export interface VariableGuide {
  /** Its name in words. */
  readonly title: string;
  readonly description: string | undefined;
  /** What the server takes when it is left out. */
  readonly default: string | undefined;
  /** What to offer, given the server's resources and the values that the other variables have. */
  choices(listed: readonly ResourceEntry[], given: ReadonlyMap<string, string | undefined>): string[];
  /** What typed text stands for in the URI, or why it will not do. */
  accept(text: string): { readonly value: string } | { readonly problem: string };
}

export interface TemplateEntry extends Listed {
  readonly uriTemplate: string;
  /** A lookup whose tool does not say whether it only reads. */
  readonly isUnmarked?: boolean | undefined;
  /** Where the variables are described. The optional ones are then asked only on request. */
  readonly guideTo?: (variable: string) => VariableGuide | undefined;
}

export type ListEntry = ResourceEntry | TemplateEntry;

/** Data as Markdown that has all of it. It is the item's text form. */
export interface ReadableText {
  readonly text: string;
  /** How it differs from the data, in the words of a label. */
  readonly change: string;
}

/** One item of a read as it came, before any check. A sound item has exactly one of `text` and `blob`. */
export interface RawItem extends Partial<Pick<ResourceEntry, 'uri' | 'mimeType' | 'annotations' | '_meta'>> {
  readonly text?: string;
  /** Base64 that nobody has looked at yet. */
  readonly blob?: string;
  /** In place of a blob, for what came in no message: a file, or a part of a document. */
  readonly bytes?: Uint8Array;
  /** What was wrong with the reply that it came in. */
  readonly findings?: readonly Finding[];
  /** Only of a tool's result, and never from the server. */
  readonly readable?: ReadableText | undefined;
}

export function refKey({ server, uri }: ResourceRef): string {
  return `${server}\n${uri}`;
}

export function isUnder({ uri, formerUri }: ResourceEntry, prefix: string): boolean {
  return uri.startsWith(prefix) || formerUri?.startsWith(prefix) === true;
}

export function labelOf({ title, name }: Listed): string {
  return title ?? name;
}

export type Addressed = { readonly uri: string } | { readonly uriTemplate: string };

export function addressOf(entry: Addressed): string {
  return 'uri' in entry ? entry.uri : entry.uriTemplate;
}
