import { isDeepStrictEqual } from 'node:util';
import type { BareConnection, Page } from '../base/connection';
import { Failure } from '../base/failure';
import { LIMITS } from '../base/limits';
import type { NamedLink } from '../base/resource';
import type { Tool } from '../base/tool';
import { formatNumber } from '../base/wording';
import { type Adapted, type AdapterKind, ReadingTools } from './adapter';
import { dbhub } from './adapters/dbhub/dbhub';
import { filesystem } from './adapters/filesystem';
import { memory } from './adapters/memory';
import { mongodb } from './adapters/mongodb';
import { linkIn } from './links/sites';

export const ADAPTERS: readonly AdapterKind[] = [filesystem, dbhub, mongodb, memory];
const MOST_TOOLS = 10_000;

/** The roles of the links that a resource can have, as far as its URI tells. */
export function linkRolesOf(uri: string): readonly NamedLink['role'][] {
  return linkIn(uri) ? ['related'] : (ADAPTERS.find(({ prefix }) => uri.startsWith(prefix))?.roles ?? []);
}

/** A server's tools, as they were listed once. */
export interface Toolbox {
  readonly tools: readonly Tool[];
  /** For each tool that was left out, a sentence. */
  readonly rejected: readonly string[];
  readonly freshUntil: number;
  readonly adapted: Adapted | undefined;
}

async function pagesOf(connection: BareConnection, signal: AbortSignal): Promise<Page<Tool>[]> {
  const pages: Page<Tool>[] = [];
  const seen = new Set<string | undefined>();
  let count = 0;
  let size = 0;
  // Many servers mean "the end" by an empty cursor.
  for (let cursor: string | undefined; !seen.has(cursor) && cursor !== '';) {
    seen.add(cursor);
    const page = await connection.listTools(cursor, signal);
    pages.push(page);
    count += page.entries.length || 1;
    size += page.size;
    if (count > MOST_TOOLS || size > LIMITS.bytesPerList) {
      const limits = `${formatNumber(MOST_TOOLS)} tools or ${LIMITS.bytesPerList / 2 ** 20} MB`;
      throw new Failure('too-large', `The server's list of tools is over the limit of ${limits}.`);
    }
    cursor = page.nextCursor;
  }
  return pages;
}

/** The specification's default is that a tool writes, so a server that marks those that read has marked the others too. */
function withImpliedWrites(tools: readonly Tool[]): readonly Tool[] {
  if (!tools.some(({ effect }) => effect === 'reads')) return tools;
  return tools.map((tool) => (tool.effect === 'unmarked' ? { ...tool, effect: 'writes' } : tool));
}

/** While the tools stay the same, so does the adapter of the `earlier` list, with all that it has learnt. */
export async function listToolbox(
  connection: BareConnection,
  earlier: Toolbox | undefined,
  signal: AbortSignal,
): Promise<Toolbox> {
  const pages = await pagesOf(connection, signal);
  const byName = new Map<string, Tool>();
  for (const tool of pages.flatMap(({ entries }) => entries)) {
    // A call names only the tool, so of two with one name, the one that may write counts.
    if (!byName.has(tool.name) || (byName.get(tool.name)?.effect !== 'writes' && tool.effect !== 'reads')) {
      byName.set(tool.name, tool);
    }
  }
  const tools = withImpliedWrites([...byName.values()]);
  const reading = new ReadingTools(tools, connection);
  const [adapted] = ADAPTERS.flatMap((kind) => {
    const adapter = kind.recognise(reading);
    return adapter ? { prefix: kind.prefix, adapter } : [];
  });
  const isUnchanged = earlier?.adapted !== undefined && isDeepStrictEqual(earlier.tools, tools);
  const freshUntil = Date.now() + Math.min(...pages.map(({ ttlMs = 0 }) => ttlMs));
  return {
    tools,
    adapted: isUnchanged ? earlier.adapted : adapted,
    freshUntil,
    rejected: pages.flatMap(({ rejected }) => rejected),
  };
}
