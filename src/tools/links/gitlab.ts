// @zereight/mcp-gitlab
import { unescape } from 'node:querystring';
import * as z from 'zod';
import { isFailure } from '../../base/failure';
import type { ResourceEntry } from '../../base/resource';
import type { ToolValues } from '../../base/tool';
import { someOf } from '../../base/wording';
import { type Comment, contentOf, Gaps, PAGE_SIZE, shortTime } from './discussion';
import { allNamed, type Ask, assertSameHost, type Link, named, type Site, text } from './link';

const PATH = /^\/(.+?)\/-\/(issues|work_items|merge_requests)\/(\d+)(?:\/|$)/;
const ISSUE = { sign: '#', key: 'issue_iid', tool: 'get_issue', notesTool: 'list_issue_discussions' };
const CHANGE = { sign: '!', key: 'merge_request_iid', tool: 'get_merge_request', notesTool: 'mr_discussions' };
/** Of the notes that GitLab writes itself, these are a review. */
const VERDICT = /^(?:(?:un)?approved this|requested changes)/;
const CHANGE_MENTION = /(?:mentioned in|via|created) merge request ([\w./-]*)!(\d+)/;

const head = z.object({
  title: z.string(),
  description: text,
  state: z.string(),
  web_url: z.string(),
  created_at: text,
  author: named,
  assignees: allNamed,
  reviewers: allNamed,
  labels: allNamed,
  milestone: named,
  due_date: text,
  source_branch: text,
  target_branch: text,
  changes_count: text.catch(''),
});
const line = z.number().nullish();
const note = z.object({
  body: text,
  author: named,
  created_at: text,
  system: z.boolean().optional(),
  resolved: z.boolean().nullish(),
  position: z.object({ new_path: text, old_path: text, new_line: line, old_line: line }).nullish(),
});
const discussions = z.object({
  items: z.array(z.object({ notes: z.array(note) })),
  pagination: z.object({ x_next_page: line }).optional(),
});
const flag = z.boolean().optional();
const file = z.object({
  old_path: text,
  new_path: text,
  diff: text,
  new_file: flag,
  deleted_file: flag,
  renamed_file: flag,
});
const candidates = z.array(z.object({ iid: z.coerce.number(), title: text, description: text }));
type Head = z.infer<typeof head>;
type Note = z.infer<typeof note>;

interface Place {
  /** The address of GitLab itself. */
  readonly base: string;
  readonly project: string;
  readonly number: string;
}

function commentOf({ author, created_at: time, body, position: at, resolved }: Note, index: number): Comment {
  const oldPlace = at?.old_line ? `old ${at.old_path}:${at.old_line}` : at?.new_path;
  const place = at?.new_line ? `${at.new_path}:${at.new_line}` : oldPlace;
  return { author, time, body, notes: index > 0 ? [] : [place && `on ${place}`, resolved === true && 'resolved'] };
}

function diffOf(files: readonly z.infer<typeof file>[], count: string, gaps: Gaps): string {
  const withheld = files.filter((each) => each.diff === '' && !each.renamed_file).map((each) => each.new_path);
  if (withheld.length > 0) gaps.sentences.push(`GitLab gives no difference for ${someOf(withheld, 20)}.`);
  if (count && count !== String(files.length))
    gaps.sentences.push(`The difference has ${files.length} of ${count} files.`);
  const sections = files.map((each) => {
    const from = each.new_file ? '/dev/null' : `a/${each.old_path}`;
    const to = each.deleted_file ? '/dev/null' : `b/${each.new_path}`;
    return `--- ${from}\n+++ ${to}\n${each.diff}`.replace(/\n?$/, '\n');
  });
  return sections.join('');
}

/** The server has no tool for an issue's changes. GitLab notes each that mentions it, and a search finds their titles. */
async function changesOf({ base, project, number }: Place, notes: readonly Note[], ask: Ask): Promise<ResourceEntry[]> {
  const changes = new Map<string, string>();
  for (const { body } of notes.filter(({ system }) => system)) {
    const [, other = '', iid] = CHANGE_MENTION.exec(body) ?? [];
    const path = other.includes('/') ? other : project.replace(/[^/]+$/, (own) => other || own);
    if (iid) changes.set(`${base}/${path}/-/merge_requests/${iid}`, `${other}!${iid}`);
  }
  const search = ask('list_merge_requests', candidates, { project_id: project, search: `#${number}` });
  const mention = new RegExp(`(?<![\\w/])#${number}\\b`);
  for (const { iid, title, description } of (await new Gaps().orNone('changes', search)) ?? []) {
    const uri = `${base}/${project}/-/merge_requests/${iid}`;
    if (changes.has(uri) || mention.test(`${title}\n${description}`)) changes.set(uri, `!${iid} ${title}`);
  }
  return [...changes].map(([uri, name]) => ({ uri, name }));
}

/** GitLab may be served under a path, which in a link looks like one more group. The address in its answer tells. */
async function locate(linked: Place, headAt: (place: Place) => Promise<Head>): Promise<[Place, Head]> {
  try {
    return [linked, await headAt(linked)];
  } catch (error) {
    const [, first, project] = /^([^/]+)\/(.+\/.+)/.exec(linked.project) ?? [];
    if (!project || !isFailure(error, 'upstream')) throw error;
    const place = { ...linked, base: `${linked.base}/${first}`, project };
    const found = await new Gaps().orNone('link', headAt(place));
    if (!found?.web_url.startsWith(`${place.base}/${project}/-/`)) throw error;
    return [place, found];
  }
}

function linkTo(linked: Place, kind: typeof ISSUE): Link {
  const { number } = linked;
  return {
    name: linked.project + kind.sign + number,
    needs: [kind.tool, 'project_id', kind.key],
    async read(tools, signal) {
      const ask: Ask = (tool, schema, values = {}) => tools.data(tool, values, schema, signal);
      const valuesAt = ({ project }: Place): ToolValues => ({ project_id: project, [kind.key]: number });
      const [place, found] = await locate(linked, (each) => ask(kind.tool, head, valuesAt(each)));
      const values = valuesAt(place);
      assertSameHost(new URL(place.base), found.web_url);
      const gaps = new Gaps();
      const all = await gaps.pages('comments', async (page) => {
        const { items, pagination } = await ask(kind.notesTool, discussions, { ...values, page, per_page: PAGE_SIZE });
        // Some proxies drop the headers for paging.
        const hasMore = Boolean(pagination?.x_next_page) || items.length === PAGE_SIZE;
        return { items: items.map(({ notes }) => notes), hasMore };
      });
      const threads = all.map((notes) =>
        notes.filter(({ system, body }) => !system || VERDICT.test(body)).map(commentOf),
      );
      const files =
        kind === CHANGE && (await gaps.orNone('difference', ask('get_merge_request_diffs', z.array(file), values)));
      const diff = files ? diffOf(files, found.changes_count, gaps) : undefined;
      const related = kind === ISSUE ? await changesOf(place, all.flat(), ask) : [];
      const facts = {
        State: found.state,
        Opened: [found.author, shortTime(found.created_at)],
        Branch: found.source_branch && `${found.source_branch} into ${found.target_branch}`,
        Assignees: found.assignees,
        Reviewers: found.reviewers,
        Labels: found.labels,
        Milestone: found.milestone,
        Due: found.due_date,
      };
      const title = `${kind.sign}${number} ${found.title}`;
      return contentOf({ title, facts, body: found.description, threads, diff, related, gaps });
    },
  };
}

export const gitlab: Site = {
  mention: /gitlab/i,
  defaultHost: 'gitlab.com',
  linkAt(url) {
    const [, project, kind, number] = PATH.exec(url.pathname) ?? [];
    if (!project || !number) return undefined;
    return linkTo({ base: url.origin, project: unescape(project), number }, kind === 'merge_requests' ? CHANGE : ISSUE);
  },
};
