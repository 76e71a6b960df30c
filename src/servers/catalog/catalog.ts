import { unescape } from 'node:querystring';
import { unlessAborted } from '../../base/signals';
import type { Connection, Page } from '../../base/connection';
import { Emitter } from '../../base/emitter';
import type { Finding } from '../../base/finding';
import { addressOf, type ListEntry, type ResourceEntry, type TemplateEntry } from '../../base/resource';
import type { Skill } from '../../base/skill';
import { entriesOfSkill } from '../skills/skill-index';
import { couldProduce } from '../templates/uri-template';
import { eachInSlices } from '../../base/slices';
import type { RememberedList } from './list-record';
import { Listing, walkPages } from './listing';
import { maskedEntries } from './masking';
import { isFor } from './order';

/** Equal for the spellings that a lenient server takes for one resource. */
function looseSpelling(uri: string): string {
  const decoded = unescape(unescape(unescape(uri)))
    .normalize('NFKC')
    .toLowerCase();
  const steps: string[] = [];
  for (const step of decoded.replace(/[?#;][^]*/, '').split(/[/\\:]/)) {
    if (step === '..') steps.splice(Math.max(1, steps.length - 1));
    else if (!/^[.\s]*$/.test(step)) steps.push(step.trim());
  }
  return steps.join('/');
}

interface Walk {
  readonly done: Promise<void>;
  readonly controller: AbortController;
  /** How many changes had been announced when it began. */
  readonly changes: number;
}

/** What one server lists. The first walk shows page by page; a later one replaces the lists when it ends. */
export class Catalog {
  readonly #changed = new Emitter();
  readonly onDidChange = this.#changed.event;
  /** With the files of the skills. */
  resources = new Listing<ResourceEntry>();
  templates = new Listing<TemplateEntry>();
  skills = new Listing<Skill>();
  /** What was listed in an earlier run, until a walk has ended. */
  remembered: RememberedList | undefined;
  #walk: Walk | undefined;
  #changes = 0;
  #loadedAtChange: number | undefined;

  get isLoading(): boolean {
    return this.#walk !== undefined;
  }

  get isLoaded(): boolean {
    return this.#loadedAtChange !== undefined;
  }

  /** Whether no change has been announced since the lists were walked. */
  get isUnchanged(): boolean {
    return this.#loadedAtChange === this.#changes;
  }

  get isFresh(): boolean {
    const freshUntil = Math.min(this.resources.freshUntil, this.templates.freshUntil, this.skills.freshUntil);
    return this.isUnchanged && Date.now() < freshUntil;
  }

  get findings(): Finding[] {
    const about = (list: string, findings: Finding[]): Finding[] =>
      findings.map(({ code, message }) => ({ code, message: `${list}: ${message}` }));
    return [
      ...(this.resources.failure ? [] : this.resources.findings),
      ...about('Templates', this.templates.findings),
      ...about('Skills', this.skills.findings),
    ];
  }

  /** A listed URI goes by its own entry. Any other may be another spelling of an entry, or made by a template. */
  isForUserAlone(uri: string): boolean {
    const isKept = ({ annotations }: ListEntry): boolean => !isFor('assistant', annotations);
    const listed = this.resources.find(uri);
    if (listed) return isKept(listed);
    const loose = looseSpelling(uri);
    const makes = ({ uriTemplate }: TemplateEntry): boolean =>
      couldProduce(uriTemplate, uri) || couldProduce(looseSpelling(uriTemplate.replace(/\{[^{}]*\}/g, '{}')), loose);
    return (
      this.resources.entries.some((entry) => isKept(entry) && looseSpelling(entry.uri) === loose) ||
      this.templates.entries.some((entry) => isKept(entry) && makes(entry))
    );
  }

  /** What the tree and the search show. */
  get shown(): Pick<RememberedList, 'resources' | 'templates'> {
    return this.remembered ?? { resources: this.resources.entries, templates: this.templates.entries };
  }

  remember(list: RememberedList | undefined): void {
    if (this.isLoaded || list === this.remembered) return;
    this.remembered = list;
    this.#changed.fire();
  }

  markStale(): void {
    this.#changes++;
  }

  /** Joins a walk that is under way, unless the lists went stale since it began. The signal only ends the wait. */
  async load(connection: Connection, signal: AbortSignal | undefined, secrets: readonly string[]): Promise<void> {
    const wanted = this.#changes;
    while (this.#walk && this.#walk.changes < wanted) await unlessAborted(this.#walk.done, signal);
    if (!this.#walk) {
      const controller = new AbortController();
      const done = this.#walkAll(connection, secrets, controller.signal).finally(() => {
        if (this.#walk?.done === done) this.#walk = undefined;
        this.#changed.fire();
      });
      this.#walk = { done, controller, changes: this.#changes };
      this.#changed.fire();
    }
    await unlessAborted(this.#walk.done, signal);
  }

  clear(): void {
    this.#walk?.controller.abort();
    this.#walk = undefined;
    this.#loadedAtChange = undefined;
    this.resources = new Listing<ResourceEntry>();
    this.templates = new Listing<TemplateEntry>();
    this.skills = new Listing<Skill>();
    this.#changed.fire();
  }

  async #walkAll(connection: Connection, secrets: readonly string[], signal: AbortSignal): Promise<void> {
    const changes = this.#changes;
    const isFirst = !this.isLoaded || this.resources.entries.length === 0;
    const show = (lists: Partial<Pick<Catalog, 'resources' | 'templates'>>): void => {
      if (!isFirst || signal.aborted) return;
      Object.assign(this, lists);
      this.#changed.fire();
    };
    const masked = async <Entry extends ListEntry>(page: Page<Entry>): Promise<Page<Entry>> => ({
      ...page,
      entries: await maskedEntries(page.entries, secrets),
    });
    const [resources, templates, skills] = await Promise.all([
      walkPages(
        (cursor) => connection.listResources(cursor, signal).then(masked),
        (resources) => show({ resources }),
      ),
      walkPages(
        (cursor) => connection.listTemplates(cursor, signal).then(masked),
        (templates) => show({ templates }),
      ),
      connection.info.skills ? walkPages((cursor) => connection.listSkills(cursor, signal)) : new Listing<Skill>(),
    ]);
    await templates.add(await maskedEntries(resources.templates, secrets));
    for (const skill of skills.entries) await resources.add(await maskedEntries(entriesOfSkill(skill), secrets));
    if (signal.aborted) return;
    this.resources = resources;
    this.templates = templates;
    this.skills = skills;
    this.remembered = undefined;
    this.#loadedAtChange = changes;
  }
}

/** What a restart did to a server's lists. */
export interface ListChanges {
  /** URIs and templates. */
  readonly gained: ReadonlySet<string>;
  readonly lost: readonly ListEntry[];
}

export type ListVersion = Pick<Catalog, 'resources' | 'templates'>;

/** Only a whole list shows that something is not in it. */
async function onlyIn(one: ListVersion, other: ListVersion): Promise<ListEntry[]> {
  const missing: ListEntry[] = [];
  for (const kind of ['resources', 'templates'] as const) {
    if (!other[kind].isComplete) continue;
    await eachInSlices<ListEntry>(one[kind].entries, (entry) => {
      if (!other[kind].find(addressOf(entry))) missing.push(entry);
    });
  }
  return missing;
}

export async function changesBetween(before: ListVersion, after: ListVersion): Promise<ListChanges> {
  return { gained: new Set((await onlyIn(after, before)).map(addressOf)), lost: await onlyIn(before, after) };
}
