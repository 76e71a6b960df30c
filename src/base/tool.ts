import type { RawItem, ResourceEntry } from './resource';

/** What a server says that a tool does to the world. `unmarked`: it does not say. */
export type ToolEffect = 'reads' | 'writes' | 'unmarked';

export interface Tool extends Pick<ResourceEntry, 'name' | 'title' | 'description' | 'icons'> {
  readonly effect: ToolEffect;
  /** JSON Schema, unchecked. */
  readonly inputSchema: Readonly<Record<string, unknown>>;
  /** The values that go in HTTP headers too: the header's name, and the path of the value. */
  readonly mirrored: readonly { readonly header: string; readonly path: readonly string[] }[];
}

export type ToolValues = Readonly<Record<string, unknown>>;

/** One block of a result: content, or a link to a resource that has not been read. */
export interface ToolBlock extends RawItem {
  readonly link?: { readonly uri: string; readonly name?: string; readonly description?: string };
}

export interface ToolResult {
  readonly blocks: readonly ToolBlock[];
  /** `structuredContent`, unchecked. */
  readonly structured: unknown;
  readonly isError: boolean;
}
