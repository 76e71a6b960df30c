import * as vscode from 'vscode';
import * as z from 'zod';
import type { App } from '../app';
import { Failure } from '../base/failure';
import { distinctTargets, joinedRequests, type ResourceRequest } from '../delivery/request';
import { attachmentIn } from '../delivery/vscode/attachments-view';
import { reportLeftOut } from '../delivery/vscode/reviewer';
import { parseArgument } from '../editor/commands';
import type { Previews } from '../preview/vscode/previews';
import { pickResource } from '../search/vscode/picker';
import type { Target } from '../servers/target';
import type { SetUser } from '../sets/set-reader';
import { setUser } from '../sets/vscode/set-user';
import type { ResourceTree } from './tree';
import { isTreeRow, type TreeRow } from './tree-row';

const resources = z.array(z.object({ server: z.string(), uri: z.string() }));

const nothingChosen = (): Failure => new Failure('not-found', 'There are no resources in what was chosen.');

/** A command on a row of a view also gets the selection, when the row is part of it. */
function selectedIn([row, selection]: readonly unknown[]): unknown[] {
  return Array.isArray(selection) && selection.includes(row) ? selection : [row];
}

/** A key in the editor passes `"editor"`, and a button of its title bar passes the tab's URI. */
export function isFromEditor(argument: unknown): boolean {
  return argument === 'editor' || argument instanceof vscode.Uri;
}

/** What rows stand for: all that is in a folder or a set, and the resource that the user makes of a template. */
export async function requestOfRows(rows: readonly TreeRow[], user: SetUser): Promise<ResourceRequest> {
  const requests: ResourceRequest[] = [];
  for (const { request } of rows) if (request) requests.push(await request(user));
  return joinedRequests(requests);
}

/** Finds what a command is about: rows, attachments, the active preview or `{server, uri}`. Without any, it asks. */
export class Arguments {
  constructor(
    private readonly app: App,
    private readonly tree: ResourceTree,
    private readonly previews: Previews,
  ) {}

  /** A key in the tree passes `"tree"`. */
  rows(args: readonly unknown[]): readonly TreeRow[] {
    return args[0] === 'tree' ? this.tree.view.selection : selectedIn(args).filter(isTreeRow);
  }

  /** A set keeps its name, and what it is missing. */
  async request(title: string, args: readonly unknown[], user = setUser('Attach')): Promise<ResourceRequest> {
    const { history } = this.app;
    const records = selectedIn(args).flatMap((each) => attachmentIn(history, each) ?? []);
    if (records.length > 0) return history.requestFor(...records.sort((a, b) => a.at - b.at));
    const rows = this.rows(args);
    const request = await (rows.length > 0 ? requestOfRows(rows, user) : this.#withoutRows(title, args));
    if (request.targets.length > 0 || request.leftOut?.length) return request;
    throw nothingChosen();
  }

  /** For a command that attaches nothing. What is missing is named at once. */
  async targets(title: string, args: readonly unknown[]): Promise<[Target, ...Target[]]> {
    const { targets, leftOut = [] } = await this.request(title, args, setUser('Read'));
    const [first, ...rest] = targets;
    if (!first) throw leftOut[0]?.failure ?? nothingChosen();
    void reportLeftOut(leftOut);
    return [first, ...rest];
  }

  /** From the palette, the active preview is meant. While the tree refreshes, the editor passes undefined for a row, and then it is not. */
  async #withoutRows(title: string, args: readonly unknown[]): Promise<ResourceRequest> {
    const [argument] = args;
    const active = args.length === 0 || isFromEditor(argument) ? this.previews.active?.target : undefined;
    if (argument === undefined || argument === 'tree' || isFromEditor(argument)) {
      return { targets: [active ?? (await pickResource(this.app, { title }))] };
    }
    const targets = parseArgument(resources, [argument].flat(), '{ "server": "…", "uri": "…" }').map(
      async ({ server, uri }) => ({ server: await this.app.registry.find(server), uri, mayRunLookup: true }),
    );
    return { targets: await distinctTargets([await Promise.all(targets)]) };
  }
}
