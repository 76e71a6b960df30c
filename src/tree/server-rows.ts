import * as vscode from 'vscode';
import { oneLine } from '../base/escape';
import { type Failure, toFailure } from '../base/failure';
import { addressOf, labelOf, type ResourceEntry, type TemplateEntry } from '../base/resource';
import { rootOf, type Skill } from '../base/skill';
import { counted, formatNumber } from '../base/wording';
import { titleOf } from '../content/naming';
import type { ResourceRequest } from '../delivery/request';
import { fillTemplate } from '../editor/fill-template';
import { settings } from '../editor/platform/settings';
import { withRemedy } from '../editor/remedy';
import { described, icon, tooltip } from '../editor/tree-item';
import { maskedStart, maskText, maskUri } from '../secrets/mask';
import { childrenOf, entriesIn, type Node, nodeLabel, topLevel } from '../servers/catalog/folders';
import { ageOf } from '../servers/catalog/list-record';
import { type Arrangement, isFor, sortEntries } from '../servers/catalog/order';
import { inShortLines } from '../servers/failure-summary';
import type { Server } from '../servers/server';
import { entriesOfSkill, outsideSkills } from '../servers/skills/skill-index';
import { isLookup } from '../tools/lookup-uri';
import type { ServerIcons } from './icons';
import { entryTooltip, listedFields, type Needs } from './resource-rows';
import type { RowFields, TreeRow } from './tree-row';

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
/** A group of templates or skills with no more than this begins expanded. */
const FEW = 8;
const TEMPLATES_PER_RANGE = 500;
const LOST_SHOWN = 20;
const GROUPS = {
  templates: { label: 'Templates', icon: 'symbol-namespace', about: 'Resources that you name by filling in values.' },
  lookups: {
    label: 'Lookups',
    icon: 'search',
    about: 'The tools that the server marks as read-only. One runs only when you start it.',
  },
  unmarked: {
    label: 'Unmarked tools',
    icon: 'question',
    about: 'The server does not say whether these only read. You are asked before one first runs.',
  },
} as const;

type Group = keyof typeof GROUPS;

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

const firstLines = (text: string): string[] => text.split('\n').slice(0, 20);

function groupOf({ uriTemplate, isUnmarked }: TemplateEntry): Group {
  if (!isLookup(uriTemplate)) return 'templates';
  return isUnmarked ? 'unmarked' : 'lookups';
}

/** The rows under a server. They show what is known, and ask the server for nothing but a directory. */
export class ServerRows {
  constructor(
    private readonly app: Needs,
    private readonly icons: ServerIcons,
    private readonly server: Server,
  ) {}

  async top(): Promise<TreeRow[]> {
    const { session, lists } = this.server;
    const { catalog } = lists;
    const { failure } = catalog.resources;
    if (session.failure?.needs === 'sign-in') {
      return [{ ...this.#note('Sign in to see its resources', 'sign-in'), click: 'signIn' }];
    }
    if (session.failure) return this.#failure(session.failure);
    if (session.state === 'connecting' && failure) return [];

    const { sortBy, audience } = arrangement();
    const entries = catalog.shown.resources;
    const nodes = await remembered(entries, entries.length, async () =>
      topLevel(await outsideSkills(entries, catalog.skills), { sortBy, audience }),
    );
    const offered = catalog.shown.templates.filter((entry) => isFor(audience, entry.annotations));
    const templates = await sortEntries(offered, sortBy);
    const rows = [
      ...(failure && !catalog.isLoading ? this.#failure(failure) : []),
      ...(catalog.remembered ? [this.#note(`As ${ageOf(catalog.remembered)}`, 'history')] : []),
      ...catalog.findings.map(({ message }) => this.#note(message, 'warning')),
      ...this.#lost(),
      ...(catalog.skills.entries.length > 0 ? [this.#skills(catalog.skills.entries)] : []),
      ...(Object.keys(GROUPS) as Group[]).flatMap((group) => {
        const own = templates.filter((entry) => groupOf(entry) === group);
        return own.length > 0 ? this.#group(group, own) : [];
      }),
      ...this.#nodes(nodes, ''),
    ];
    if (rows.length > 0 || !catalog.isLoaded || (catalog.isLoading && failure)) return rows;
    if (entries.length > 0) return [this.#note(`No resources for the ${audience}`, 'info')];
    return [this.#note(session.info?.hasTools ? 'No resources, and no tool that only reads' : 'No resources', 'info')];
  }

  requestOf(entries: readonly { readonly uri: string }[]): ResourceRequest {
    return { targets: entries.map(({ uri }) => ({ server: this.server, uri, mayRunLookup: false })) };
  }

  /** With the `address` of an entry, the row shows whether the last restart after an edit brought that. */
  #row(fields: RowFields & { readonly prefix?: string | undefined }, address?: string): TreeRow {
    const { server } = this;
    const row = { ...fields, type: 'part', server, id: fields.id && `${server.key}\n${fields.id}` } as const;
    if (address === undefined || !server.cache.listChanges?.gained.has(address)) return row;
    const description = ['new', fields.description].filter(Boolean).join(' · ');
    return { ...row, description, iconPath: icon('diff-added', 'charts.green') };
  }

  #note(words: string, name: string): TreeRow {
    const color = { error: 'list.errorForeground', warning: 'list.warningForeground' }[name];
    const text = this.server.session.mask(words);
    return this.#row({ label: oneLine(text), tooltip: tooltip(...firstLines(text)), iconPath: icon(name, color) });
  }

  /** The editor wraps no row, so a failure takes a few. */
  #failure(failure: Failure): TreeRow[] {
    const whole = this.server.session.mask(withRemedy(failure));
    return inShortLines(whole).map((text, index) => ({
      ...this.#note(text, index === 0 ? 'error' : 'blank'),
      tooltip: tooltip(...firstLines(whole)),
      click: 'showLog',
    }));
  }

  #lost(): TreeRow[] {
    const { session, cache } = this.server;
    const { lost = [] } = cache.listChanges ?? {};
    const texts = lost.slice(0, LOST_SHOWN).map((entry) => `${session.maskUri(addressOf(entry))} is gone`);
    if (lost.length > LOST_SHOWN) texts.push(`and ${counted(lost.length - LOST_SHOWN, 'more', 'more')}`);
    return texts.map((text) => this.#note(text, 'diff-removed'));
  }

  /** `within` tells apart the rows of one resource, which can be in several skills and directories. */
  #nodes(nodes: readonly Node[], parentId: string, within = ''): TreeRow[] {
    return nodes.map((node, index) => {
      if (node.type === 'leaf') {
        const { entry } = node;
        if (this.server.skills.isDirectory(entry)) return this.#directory(entry, within);
        const look = listedFields(this.app, this.icons, this.server, node);
        const id = `resource\n${within}${entry.uri}`;
        return this.#row({ ...look, id, request: () => this.requestOf([entry]) }, entry.uri);
      }
      const prefix = node.type === 'folder' ? node.prefix : undefined;
      const id = prefix === undefined ? `${parentId}\n${index}` : within + prefix;
      const arrange = (): Promise<readonly Node[]> => childrenOf(node, arrangement().sortBy);
      return this.#row({
        id: `branch\n${id}`,
        prefix,
        label: oneLine(maskText(nodeLabel(node))),
        description: formatNumber(entriesIn(node).length),
        tooltip: prefix && tooltip(maskUri(prefix)),
        iconPath: icon(node.type === 'folder' ? 'folder' : 'list-flat'),
        contextValue: 'folder',
        children: async () => this.#nodes(await remembered(node, 0, arrange), id, within),
        request: () => this.requestOf(entriesIn(node)),
      });
    });
  }

  #directory(entry: ResourceEntry, within: string): TreeRow {
    const filesUnder = (signal: AbortSignal): Promise<readonly ResourceEntry[]> =>
      this.server.skills.filesUnder(entry.uri, { interactive: true, signal });
    const fields: RowFields = {
      id: `directory\n${within}${entry.uri}`,
      label: titleOf(entry.uri, entry),
      tooltip: entryTooltip(entry),
      iconPath: icon('folder'),
      contextValue: 'folder',
      children: () => this.#inDirectory(entry.uri, within),
      request: async ({ progress }) => this.requestOf(await progress('Listing', filesUnder)),
    };
    return this.#row(fields, entry.uri);
  }

  /** The user has expanded it, so a server that is in use is asked. */
  async #inDirectory(uri: string, within: string): Promise<TreeRow[]> {
    const { session, skills } = this.server;
    if (session.state !== 'connected' && session.state !== 'idle') return [];
    const listing = await skills.directory(uri, { interactive: false }).catch(toFailure);
    if (listing instanceof Error) return this.#failure(listing);
    if (listing.failure) return this.#failure(listing.failure);
    const notes = listing.findings.map(({ message }) => this.#note(message, 'warning'));
    const scope = `${within}${uri}\n`;
    return [...notes, ...this.#nodes(await topLevel(listing.entries, arrangement()), scope, scope)];
  }

  #skills(skills: readonly Skill[]): TreeRow {
    return this.#row({
      id: 'skills',
      label: 'Skills',
      description: formatNumber(skills.length),
      iconPath: icon('library'),
      collapsibleState: skills.length <= FEW ? Expanded : Collapsed,
      children: async () => (await sortEntries(skills, arrangement().sortBy)).map((skill) => this.#skill(skill)),
    });
  }

  #skill(skill: Skill): TreeRow {
    const { session, skills } = this.server;
    const about = skill.description && maskedStart(skill.description, 1000, session.secrets);
    const root = session.maskUri(rootOf(skill));
    // Two skills can have one name, and then differ in the path before it.
    const path = root.replace(/^[^/]*\/*/, '').replace(/\/?[^/]*$/, '');
    const files =
      skill.files === 'dynamic' ? 'Made on demand, so it has no digests' : counted(skill.files.length, 'file');
    const fields: RowFields = {
      id: `skill\n${skill.uri}`,
      label: oneLine(session.mask(skill.name)),
      description: described(path, about),
      tooltip: tooltip(root, about, files),
      iconPath: icon('lightbulb'),
      contextValue: 'folder',
      children: () => this.#inSkill(skills.current(skill)),
      request: async ({ progress }) =>
        this.requestOf(await progress('Listing', (signal) => skills.filesOf(skill, { interactive: true, signal }))),
    };
    return this.#row(fields, skill.uri);
  }

  #inSkill(skill: Skill): TreeRow[] | Promise<TreeRow[]> {
    const { skills, lists } = this.server;
    const within = `${skill.uri}\n`;
    if (skill.files === 'dynamic' && skills.readsDirectories) return this.#inDirectory(rootOf(skill), within);
    // Under the skill's name, a file goes by its own.
    const leafOf = (own: ResourceEntry): Node => {
      const entry = { ...own, ...lists.catalog.resources.find(own.uri), name: own.name, title: undefined };
      return { type: 'leaf', entry, parentPrefix: `${rootOf(skill)}/` };
    };
    return this.#nodes(entriesOfSkill(skill).map(leafOf), within, within);
  }

  /** With an `offset`, it is one range of a large group. */
  #group(group: Group, entries: readonly TemplateEntry[], offset?: number): TreeRow {
    // Lookups must not push a server's files or tables out of view. The editor heeds a new state only with a new id.
    const { catalog, hasNoResources } = this.server.lists;
    const mayLead = group === 'templates' || (catalog.isLoaded && entries.length > catalog.resources.entries.length);
    const isOpen =
      (mayLead && entries.length <= FEW) || entries.length === 1 || (hasNoResources && group !== 'templates');
    const ranges = (): TreeRow[] =>
      Array.from({ length: Math.ceil(entries.length / TEMPLATES_PER_RANGE) }, (_, index) => {
        const start = index * TEMPLATES_PER_RANGE;
        return this.#group(group, entries.slice(start, start + TEMPLATES_PER_RANGE), start);
      });
    return this.#row({
      id: `${group}\n${offset ?? ''}\n${String(isOpen)}`,
      label: offset === undefined ? GROUPS[group].label : `${offset + 1} … ${offset + entries.length}`,
      description: formatNumber(entries.length),
      tooltip: GROUPS[group].about,
      iconPath: icon(GROUPS[group].icon),
      collapsibleState: isOpen && offset === undefined ? Expanded : Collapsed,
      children: entries.length > 2 * TEMPLATES_PER_RANGE ? ranges : () => entries.map((entry) => this.#template(entry)),
    });
  }

  #template(entry: TemplateEntry): TreeRow {
    const { app, server } = this;
    const { uriTemplate } = entry;
    const isTool = isLookup(uriTemplate);
    const fields: RowFields = {
      id: `template\n${uriTemplate}`,
      label: oneLine(labelOf(entry)),
      description: oneLine(isTool ? (entry.description ?? '') : maskUri(uriTemplate)),
      tooltip: entryTooltip(entry),
      iconPath: this.icons.of(server, entry.icons) ?? icon(isTool ? 'play' : 'symbol-variable'),
      contextValue: 'template',
      click: 'open',
      request: async () => ({
        targets: [await fillTemplate(server, { uriTemplate, values: new Map() }, app.bookmarks)],
      }),
    };
    return this.#row(fields, uriTemplate);
  }
}
