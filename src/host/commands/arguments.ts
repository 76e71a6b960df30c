import * as vscode from 'vscode';
import * as z from 'zod';
import { entriesIn } from '../../core/catalog/folders';
import { plainMessage } from '../../core/model/escape';
import { Failure } from '../../core/model/failure';
import { refKey } from '../../core/model/resource';
import { someOf } from '../../core/model/wording';
import { fillTemplate } from '../ui/fill-template';
import type { App } from '../../app/app';
import { refOf, type Target, targetOfStored } from '../../app/target';
import { isTreeRow, type TreeRow } from '../tree/tree-row';

const resource = z.object({ server: z.string(), uri: z.string() });

/** The argument of a public command. */
export function parseArgument<T>(schema: z.ZodType<T>, argument: unknown, shape: string): T {
  const { success, data } = schema.safeParse(argument);
  if (!success) throw new Failure('not-found', `This command takes ${shape}, or no argument.`);
  return data;
}

/** A command on a row also gets the selection, when the row is part of it. */
export function rowsIn(row: unknown, selection: unknown): TreeRow[] {
  return (Array.isArray(selection) && selection.includes(row) ? (selection as unknown[]) : [row]).filter(isTreeRow);
}

type Needs = Pick<App, 'registry' | 'bookmarks' | 'uriSecrets'>;

async function targetsOfRow(app: Needs, row: TreeRow): Promise<Target[]> {
  const { bookmarks } = app;
  switch (row.type) {
    case 'resource':
    case 'branch':
      return entriesIn(row.node).map(({ uri }) => ({ server: row.server, uri }));
    case 'server':
      return (await row.server.lists.load({ interactive: true })).resources.entries.map(({ uri }) => ({
        server: row.server,
        uri,
      }));
    case 'template':
      return [
        {
          server: row.server,
          ...(await fillTemplate(row.server, { uriTemplate: row.entry.uriTemplate, values: new Map() }, bookmarks)),
        },
      ];
    case 'pin':
      return [await targetOfStored(app, row.pin.ref)];
    case 'pins': {
      const settled = await Promise.allSettled(bookmarks.pins.items.map(({ ref }) => targetOfStored(app, ref)));
      const lost = bookmarks.pins.items
        .filter((_, index) => settled[index]?.status === 'rejected')
        .map(({ title }) => title);
      if (lost.length > 0)
        void vscode.window.showWarningMessage(
          plainMessage(`Left out, as the server or credentials are gone: ${someOf(lost)}.`),
        );
      return settled.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []));
    }
    default:
      return [];
  }
}

function distinct(targets: readonly Target[]): Target[] {
  return [...new Map(targets.map((target) => [refKey(refOf(target)), target])).values()];
}

/** The resources that rows stand for: all those in a folder, and the one that the user makes of a template. */
export async function targetsOfRows(app: Needs, rows: readonly TreeRow[]): Promise<Target[]> {
  const targets: Target[][] = [];
  for (const row of rows) targets.push(await targetsOfRow(app, row));
  return distinct(targets.flat());
}

/** `{server, uri}`, or an array of them. */
export async function targetsOfArgument({ registry }: Pick<App, 'registry'>, argument: unknown): Promise<Target[]> {
  const refs = parseArgument(z.array(resource), [argument].flat(), '{ "server": "…", "uri": "…" }');
  return distinct(
    await Promise.all(refs.map(async ({ server, uri }) => ({ server: await registry.find(server), uri }))),
  );
}
