import { isDeepStrictEqual } from 'node:util';
import { CORE_SCHEMA, load as parseYaml } from 'js-yaml';
import { getOrMake } from '../../base/groups';
import { type Listing, walkPages } from '../catalog/listing';
import type { ContentItem } from '../../content/item';
import { attempt, Failure, isFailure, messageOf } from '../../base/failure';
import type { Finding } from '../../base/finding';
import type { ResourceEntry } from '../../base/resource';
import { DIRECTORY_TYPE, rootOf, type Skill } from '../../base/skill';
import { counted, formatNumber } from '../../base/wording';
import type { Lists } from '../lists';
import type { Intent, Session } from '../session';
import { sentBody, sha256 } from '../../content/digest';
import { oneLine } from '../../base/escape';
import { maskedStart } from '../../secrets/mask';
import { entriesOfSkill, possibleSkills } from './skill-index';

/** Files and directories that one action gathers from a directory. */
const MOST_ENTRIES = 1000;

/** What was asked of the server beside one version of its list of skills, and ends with that. */
interface Learned {
  /** From `skills/get`. Undefined stands for a URI that is no skill. */
  readonly entries: Map<string, Skill | undefined>;
  readonly directories: Map<string, Listing<ResourceEntry>>;
}

type Waiting = Required<Intent>;

/** The skills and directories of one server. It reads no file: it says which there are, and judges those that were read. */
export class Skills {
  readonly #learned = new WeakMap<Listing<Skill>, Learned>();

  constructor(
    private readonly session: Session,
    private readonly lists: Lists,
  ) {}

  get readsDirectories(): boolean {
    return this.session.info?.skills?.directoryRead === true;
  }

  isDirectory({ mimeType }: ResourceEntry): boolean {
    return mimeType === DIRECTORY_TYPE && this.readsDirectories;
  }

  /** The latest entry that is known of a listed skill. */
  current(skill: Skill): Skill {
    return this.#held.entries.get(skill.uri) ?? skill;
  }

  /** For each item of a read, why it is not what its skill says that it is. */
  async verify(asked: string, items: readonly ContentItem[], intent: Waiting): Promise<(Finding | undefined)[]> {
    if (!this.session.info?.skills) return [];
    if (!this.lists.catalog.isLoaded) await this.lists.loadQuietly(intent);
    const wasDirectory = this.lists.catalog.resources.find(asked)?.mimeType === DIRECTORY_TYPE;
    const findings: (Finding | undefined)[] = [];
    const refreshed = new Set<string>();
    for (const item of items) {
      let reason: string | undefined;
      // An answer under another URI is still taken for the file that was asked for.
      for (const uri of new Set(wasDirectory ? [item.uri] : [asked, item.uri])) {
        reason ??= await this.#mismatch(uri, item, refreshed, intent);
      }
      findings.push(
        reason === undefined ? undefined : { code: 'digest-mismatch', message: `${reason} No model gets it.` },
      );
    }
    return findings;
  }

  /** The direct children of a directory. The listing holds a failure, if there was one. */
  async directory(uri: string, intent: Intent & { readonly refresh?: boolean }): Promise<Listing<ResourceEntry>> {
    const { directories } = this.#held;
    const known = intent.refresh ? undefined : directories.get(uri);
    if (known) return known;
    const signal = intent.signal ?? new AbortController().signal;
    const listing = await this.session.use(intent, (connection) =>
      walkPages((cursor) => connection.listDirectory(uri, cursor, signal)),
    );
    if (!listing.failure) directories.set(uri, listing);
    return listing;
  }

  /** Every file of a skill as it is now. */
  async filesOf(listed: Skill, intent: Waiting): Promise<ResourceEntry[]> {
    const skill = (await this.#fetch(listed.uri, intent)) ?? this.current(listed);
    if (skill.files === 'dynamic' && this.readsDirectories) return this.filesUnder(rootOf(skill), intent);
    return entriesOfSkill(skill);
  }

  /** Fails rather than give a part. */
  async filesUnder(root: string, intent: Waiting): Promise<ResourceEntry[]> {
    const files = new Map<string, ResourceEntry>();
    const directories = new Set([root]);
    for (const uri of directories) {
      const { entries, failure, findings } = await this.directory(uri, { ...intent, refresh: true });
      if (findings[0]) throw failure ?? new Failure('upstream', this.session.mask(findings[0].message));
      for (const entry of entries) {
        if (this.isDirectory(entry)) directories.add(entry.uri);
        else files.set(entry.uri, entry);
      }
      if (files.size + directories.size > MOST_ENTRIES) {
        const most = formatNumber(MOST_ENTRIES);
        throw new Failure('too-large', `This directory has more than ${most} entries. Choose one inside it.`);
      }
    }
    return [...files.values()];
  }

  get #held(): Learned {
    return getOrMake(this.#learned, this.lists.catalog.skills, () => ({ entries: new Map(), directories: new Map() }));
  }

  async #mismatch(
    uri: string,
    item: ContentItem,
    refreshed: Set<string>,
    intent: Waiting,
  ): Promise<string | undefined> {
    for (const skill of await this.#holding(uri, intent)) {
      const reason = await mismatchWith(skill, uri, item);
      if (reason === undefined) continue;
      if (refreshed.has(skill.uri)) return reason;
      // The skill may have changed since it was listed.
      refreshed.add(skill.uri);
      const current = await this.#fetch(skill.uri, intent);
      const remaining = current ? await mismatchWith(current, uri, item) : reason;
      if (remaining !== undefined) return remaining;
    }
    return undefined;
  }

  /** A list of skills may leave some out, so the server is asked where that is likely. */
  async #holding(uri: string, intent: Waiting): Promise<Skill[]> {
    const { skills, isLoaded } = this.lists.catalog;
    const { entries } = this.#held;
    const candidates = possibleSkills(uri);
    const known = (): Skill[] => candidates.flatMap((each) => entries.get(each) ?? skills.find(each) ?? []);
    const mayBeUnlisted = !isLoaded || !skills.isComplete || /^skill:/i.test(uri) || candidates[0] === uri;
    for (const candidate of mayBeUnlisted ? candidates : []) {
      if (known().length > 0) break;
      if (!entries.has(candidate)) await this.#fetch(candidate, intent);
    }
    return known();
  }

  /** Where the server does not answer, what is known of the skill stands. */
  async #fetch(uri: string, intent: Waiting): Promise<Skill | undefined> {
    const { session } = this;
    const { entries } = this.#held;
    try {
      const skill = await session.use(intent, (connection) => connection.getSkill(uri, intent.signal));
      entries.set(uri, skill ?? entries.get(uri));
      return skill;
    } catch (error) {
      if (isFailure(error, 'cancelled')) throw error;
      session.log(`Could not get the skill ${session.maskUri(uri)}. ${messageOf(error)}`);
      return undefined;
    }
  }
}

const FRONTMATTER = /^\ufeff?---[ \t]*\r?\n([^]*?)^---[ \t]*\r?$/my;
const FRONTMATTER_LENGTH = 65_536;

function frontmatterOf(item: ContentItem): unknown {
  FRONTMATTER.lastIndex = 0;
  const yaml = item.kind === 'text' ? FRONTMATTER.exec(item.text.slice(0, FRONTMATTER_LENGTH))?.[1] : undefined;
  // What is not YAML equals no frontmatter.
  return attempt(() => parseYaml(yaml ?? '', { schema: CORE_SCHEMA }));
}

/** Why an item is not the file that a skill's entry describes under `uri`. Undefined where it is. */
export async function mismatchWith(skill: Skill, uri: string, item: ContentItem): Promise<string | undefined> {
  const entry = `The entry of the skill "${oneLine(maskedStart(skill.name, 80))}"`;
  if (skill.files !== 'dynamic') {
    const file = skill.files.find((each) => each.uri === uri);
    if (!file) return `${entry} does not list this file.`;
    if (file.size !== undefined && file.size !== item.size) {
      return `${entry} gives this file ${counted(file.size, 'byte')}, but ${counted(item.size, 'byte')} arrived.`;
    }
    if (file.digest?.toLowerCase() !== `sha256:${await sha256(sentBody(item))}`) {
      return `${entry} has another digest for this file.`;
    }
  }
  if (uri !== skill.uri || isDeepStrictEqual(frontmatterOf(item), skill.frontmatter)) return undefined;
  return `${entry} has other frontmatter than this file.`;
}
