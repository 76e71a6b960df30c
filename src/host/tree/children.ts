import { childrenOf, type Node, topLevel } from '../../core/catalog/folders';
import { type Arrangement, isFor, sortEntries } from '../../core/catalog/order';
import type { Failure } from '../../core/model/failure';
import { inShortLines } from '../../core/servers/failure-summary';
import type { Server } from '../../core/servers/server';
import { settings } from '../platform/settings';
import { withRemedy } from '../ui/remedy';
import type { TreeRow } from './tree-row';

const TEMPLATES_PER_RANGE = 500;

/** Arranging a large list takes a while, so it is done again only when the list or a setting has changed. */
const arranged = new WeakMap<object, { readonly key: string; readonly nodes: Promise<readonly Node[]> }>();

function arrangement(): Arrangement {
  return { sortBy: settings.get('tree.sortBy'), audience: settings.get('tree.audience') };
}

function remembered(owner: object, size: number, arrange: () => Promise<readonly Node[]>): Promise<readonly Node[]> {
  const key = JSON.stringify([size, arrangement()]);
  const known = arranged.get(owner);
  const nodes = known?.key === key ? known.nodes : arrange();
  arranged.set(owner, { key, nodes });
  return nodes;
}

function toRows(server: Server, nodes: readonly Node[], parentId: string): TreeRow[] {
  return nodes.map((node, index): TreeRow => {
    if (node.type === 'leaf') return { type: 'resource', server, node };
    return { type: 'branch', server, node, id: node.type === 'folder' ? node.prefix : `${parentId}\n${index}` };
  });
}

/** The editor wraps no row, so a failure takes a few. */
function failureRows(server: Server, failure: Failure): TreeRow[] {
  const whole = server.session.mask(withRemedy(failure));
  return inShortLines(whole).map((text, index) => ({
    type: 'note',
    server,
    text,
    whole,
    icon: index === 0 ? 'error' : 'blank',
    command: 'showLog',
  }));
}

async function serverChildren(server: Server): Promise<TreeRow[]> {
  const { session, lists } = server;
  const { catalog } = lists;
  const note = (text: string, icon: string, command?: string): TreeRow => ({
    type: 'note',
    server,
    text,
    icon,
    command,
  });
  const { failure } = catalog.resources;
  if (session.failure?.needs === 'sign-in') return [note('Sign in to see its resources', 'sign-in', 'signIn')];
  if (session.failure) return failureRows(server, session.failure);
  if (session.state === 'connecting' && failure) return [];

  const { sortBy, audience } = arrangement();
  const { entries } = catalog.resources;
  const nodes = await remembered(entries, entries.length, () => topLevel(entries, { sortBy, audience }));
  const templates = await sortEntries(
    catalog.templates.entries.filter((entry) => isFor(audience, entry.annotations)),
    sortBy,
  );
  const rows: TreeRow[] = [
    ...(failure && !catalog.isLoading ? failureRows(server, failure) : []),
    ...catalog.findings.map(({ message }) => note(message, 'warning')),
    ...(templates.length > 0 ? [{ type: 'templates', server, entries: templates } as const] : []),
    ...toRows(server, nodes, ''),
  ];
  if (rows.length > 0 || !catalog.isLoaded) return rows;
  if (entries.length > 0) return [note(`No resources for the ${audience}`, 'info')];
  return [note(session.info?.hasResources ? 'No resources' : 'No resources: the server does not offer any', 'info')];
}

/** The rows under a row. It shows what is known, and never starts or asks a server. */
export async function childRows(row: TreeRow): Promise<TreeRow[]> {
  if (row.type === 'server') return serverChildren(row.server);
  if (row.type === 'branch') {
    return toRows(row.server, await remembered(row.node, 0, () => childrenOf(row.node, arrangement().sortBy)), row.id);
  }
  if (row.type !== 'templates') return [];
  const { server, entries } = row;
  if (entries.length <= 2 * TEMPLATES_PER_RANGE) return entries.map((entry) => ({ type: 'template', server, entry }));
  return Array.from({ length: Math.ceil(entries.length / TEMPLATES_PER_RANGE) }, (_, index) => {
    const offset = index * TEMPLATES_PER_RANGE;
    return { type: 'templates', server, entries: entries.slice(offset, offset + TEMPLATES_PER_RANGE), offset };
  });
}
