// @modelcontextprotocol/server-memory
import * as z from 'zod';
import { SharedAnswer } from '../../base/shared-work';
import type { ReadRequest } from '../../base/connection';
import { markdownText } from '../../base/escape';
import { Failure } from '../../base/failure';
import type { ResourceEntry } from '../../base/resource';
import { eachInSlices, mapInSlices } from '../../base/slices';
import { type Adapter, type AdapterKind, type ReadingTools, understood, uriOf } from '../adapter';

const PREFIX = 'entity:///';
const TOOL = 'read_graph';
const mimeType = 'text/markdown';

const list = z.custom<unknown[]>(Array.isArray);
const graph = z.object({ entities: list, relations: list });
const entity = z.object({ name: z.string(), entityType: z.string(), observations: z.array(z.string()) });
const relation = z.object({ from: z.string(), to: z.string(), relationType: z.string() });

type Entity = z.infer<typeof entity> & { readonly relations: z.infer<typeof relation>[] };

function entryOf({ name, entityType }: Entity): ResourceEntry {
  return { uri: uriOf(PREFIX, [name]), name, description: entityType, mimeType };
}

function markdownOf({ name, entityType, observations, relations }: Entity): string {
  const mention = (other: string): string =>
    other === name ? markdownText(other) : `[${markdownText(other)}](<${uriOf(PREFIX, [other])}>)`;
  const section = (heading: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [`## ${heading}`, lines.map((line) => `- ${line.replaceAll('\n', '\n  ')}`).join('\n')] : [];
  const sentences = relations.map(({ from, relationType, to }) =>
    [mention(from), markdownText(relationType), mention(to)].join(' '),
  );
  const blocks = [
    `# ${markdownText(name)}`,
    `Type: ${markdownText(entityType)}`,
    ...section('Observations', observations),
    ...section('Relations', sentences),
  ];
  return `${blocks.join('\n\n')}\n`;
}

class Entities implements Adapter {
  /** The server reads its whole file for any question, so one answer serves many reads. */
  readonly #entities = new SharedAnswer((signal) => this.#askForGraph(signal));

  constructor(private readonly tools: ReadingTools) {}

  async *list(signal: AbortSignal): AsyncGenerator<ResourceEntry[], void> {
    const entities = [...(await this.#entities.get({ signal, refresh: true })).values()];
    yield mapInSlices(entities, entryOf);
  }

  async read(path: readonly string[], request: ReadRequest): ReturnType<Adapter['read']> {
    const name = path.join('/');
    const found = (await this.#entities.get(request)).get(name);
    if (!found) throw new Failure('not-found', `The graph has no entity "${name}".`);
    return { items: [{ text: markdownOf(found), mimeType }], tool: TOOL };
  }

  valuesOf(path: readonly string[]): Map<string, string> {
    const name = path.join('/');
    return new Map([['names', name.includes(',') ? JSON.stringify([name]) : name]]);
  }

  async #askForGraph(signal: AbortSignal): Promise<Map<string, Entity>> {
    const { entities, relations } = await this.tools.data(TOOL, {}, graph, signal);
    const byName = new Map<string, Entity>();
    await eachInSlices(entities, (value) => {
      const found = understood(TOOL, entity, value);
      // A file that was edited or merged can hold one name twice.
      const known = byName.get(found.name);
      if (known) known.observations = known.observations.concat(found.observations);
      else byName.set(found.name, { ...found, relations: [] });
    });
    await eachInSlices(relations, (value) => {
      const found = understood(TOOL, relation, value);
      for (const name of new Set([found.from, found.to])) byName.get(name)?.relations.push(found);
    });
    return byName;
  }
}

export const memory: AdapterKind = {
  prefix: PREFIX,
  recognise: (tools) =>
    tools.has(TOOL) && tools.has('open_nodes', 'names') && tools.has('search_nodes', 'query') && new Entities(tools),
};
