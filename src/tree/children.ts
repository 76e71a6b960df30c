import { childrenOf, type Node, topLevel } from '../servers/catalog/folders';
import { ageOf } from '../servers/catalog/list-record';
import { type Arrangement, isFor, sortEntries } from '../servers/catalog/order';
import { type Failure, toFailure } from '../base/failure';
import { addressOf, type ResourceEntry, type TemplateEntry } from '../base/resource';
import { rootOf, type Skill } from '../base/skill';
import { counted } from '../base/wording';
import { inShortLines } from '../servers/failure-summary';
import type { Server } from '../servers/server';
import { entriesOfSkill, outsideSkills } from '../servers/skills/skill-index';
import { settings } from '../editor/platform/settings';
import { withRemedy } from '../editor/remedy';
import { isLookup } from '../tools/lookup-uri';
import type { TemplateGroup, TreeRow } from './tree-row';

const TEMPLATES_PER_RANGE = 500;
const LOST_SHOWN = 20;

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

function toRows(server: Server, nodes: readonly Node[], parentId: string, within = ''): TreeRow[] {
  return nodes.map((node, index): TreeRow => {
    if (node.type !== 'leaf') {
      const id = node.type === 'folder' ? within + node.prefix : `${parentId}\n${index}`;
      return { type: 'branch', server, node, id, within };
    }
    const { entry } = node;
    return server.skills.isDirectory(entry)
      ? { type: 'directory', server, entry, within }
      : { type: 'resource', server, node, within };
  });
}

function note(server: Server, text: string, icon: string, command?: string): TreeRow {
  return { type: 'note', server, text, icon, command };
}

/** The editor wraps no row, so a failure takes a few. */
function failureRows(server: Server, failure: Failure): TreeRow[] {
  const whole = server.session.mask(withRemedy(failure));
  return inShortLines(whole).map((text, index) => ({
    ...note(server, text, index === 0 ? 'error' : 'blank', 'showLog'),
    whole,
  }));
}

function lostRows(server: Server): TreeRow[] {
  const { lost = [] } = server.cache.listChanges ?? {};
  const texts = lost.slice(0, LOST_SHOWN).map((entry) => `${server.session.maskUri(addressOf(entry))} is gone`);
  if (lost.length > LOST_SHOWN) texts.push(`and ${counted(lost.length - LOST_SHOWN, 'more', 'more')}`);
  return texts.map((text) => note(server, text, 'diff-removed'));
}

/** The user has expanded it, so a server that is in use is asked. */
async function directoryRows(server: Server, uri: string, within: string): Promise<TreeRow[]> {
  const { session, skills } = server;
  const isInUse = session.state === 'connected' || session.state === 'idle';
  const listing = isInUse ? await skills.directory(uri, { interactive: false }).catch(toFailure) : undefined;
  if (!listing) return [];
  if (listing instanceof Error) return failureRows(server, listing);
  if (listing.failure) return failureRows(server, listing.failure);
  const notes = listing.findings.map(({ message }) => note(server, message, 'warning'));
  const scope = `${within}${uri}\n`;
  return [...notes, ...toRows(server, await topLevel(listing.entries, arrangement()), scope, scope)];
}

function skillRows(server: Server, listed: Skill): TreeRow[] | Promise<TreeRow[]> {
  const skill = server.skills.current(listed);
  const within = `${skill.uri}\n`;
  if (skill.files === 'dynamic' && server.skills.readsDirectories) return directoryRows(server, rootOf(skill), within);
  const parentPrefix = `${rootOf(skill)}/`;
  // Under the skill's name, a file goes by its own.
  const leafOf = (own: ResourceEntry): Node => {
    const entry = { ...own, ...server.lists.catalog.resources.find(own.uri), name: own.name, title: undefined };
    return { type: 'leaf', entry, parentPrefix };
  };
  return toRows(server, entriesOfSkill(skill).map(leafOf), within, within);
}

function groupOf({ uriTemplate, isUnmarked }: TemplateEntry): TemplateGroup {
  if (!isLookup(uriTemplate)) return 'templates';
  return isUnmarked ? 'unmarked' : 'lookups';
}

function templateRows(server: Server, templates: readonly TemplateEntry[]): TreeRow[] {
  return (['templates', 'lookups', 'unmarked'] as const).flatMap((group) => {
    const entries = templates.filter((entry) => groupOf(entry) === group);
    return entries.length > 0 ? { type: 'templates', server, group, entries } : [];
  });
}

async function serverChildren(server: Server): Promise<TreeRow[]> {
  const { session, lists } = server;
  const { catalog } = lists;
  const { failure } = catalog.resources;
  if (session.failure?.needs === 'sign-in') return [note(server, 'Sign in to see its resources', 'sign-in', 'signIn')];
  if (session.failure) return failureRows(server, session.failure);
  if (session.state === 'connecting' && failure) return [];

  const { sortBy, audience } = arrangement();
  const entries = catalog.shown.resources;
  const nodes = await remembered(entries, entries.length, async () =>
    topLevel(await outsideSkills(entries, catalog.skills), { sortBy, audience }),
  );
  const templates = await sortEntries(
    catalog.shown.templates.filter((entry) => isFor(audience, entry.annotations)),
    sortBy,
  );
  const rows: TreeRow[] = [
    ...(failure && !catalog.isLoading ? failureRows(server, failure) : []),
    ...(catalog.remembered ? [note(server, `As ${ageOf(catalog.remembered)}`, 'history')] : []),
    ...catalog.findings.map(({ message }) => note(server, message, 'warning')),
    ...lostRows(server),
    ...(catalog.skills.entries.length > 0 ? [{ type: 'skills', server } as const] : []),
    ...templateRows(server, templates),
    ...toRows(server, nodes, ''),
  ];
  if (rows.length > 0 || !catalog.isLoaded || (catalog.isLoading && failure)) return rows;
  if (entries.length > 0) return [note(server, `No resources for the ${audience}`, 'info')];
  return [note(server, session.info?.hasTools ? 'No resources, and no tool that only reads' : 'No resources', 'info')];
}

/** The rows under a row. It shows what is known, and asks a server for nothing but a directory. */
export async function childRows(row: TreeRow): Promise<TreeRow[]> {
  if (row.type === 'server') return serverChildren(row.server);
  if (row.type === 'branch') {
    const nodes = await remembered(row.node, 0, () => childrenOf(row.node, arrangement().sortBy));
    return toRows(row.server, nodes, row.id, row.within);
  }
  if (row.type === 'skills') {
    const skills = await sortEntries(row.server.lists.catalog.skills.entries, arrangement().sortBy);
    return skills.map((skill) => ({ type: 'skill', server: row.server, skill }));
  }
  if (row.type === 'skill') return skillRows(row.server, row.skill);
  if (row.type === 'directory') return directoryRows(row.server, row.entry.uri, row.within);
  if (row.type !== 'templates') return [];
  const { server, entries } = row;
  if (entries.length <= 2 * TEMPLATES_PER_RANGE) return entries.map((entry) => ({ type: 'template', server, entry }));
  return Array.from({ length: Math.ceil(entries.length / TEMPLATES_PER_RANGE) }, (_, index) => {
    const offset = index * TEMPLATES_PER_RANGE;
    return { ...row, entries: entries.slice(offset, offset + TEMPLATES_PER_RANGE), offset };
  });
}
