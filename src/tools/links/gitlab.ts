// @zereight/mcp-gitlab
import { unescape } from 'node:querystring';
import * as z from 'zod';
import type { ResourceEntry } from '../../base/resource';
import type { ToolValues } from '../../base/tool';
import { someOf } from '../../base/wording';
import type { ReadingTools } from '../adapter';
import { type Comment, contentOf, type Discussion, Gaps, PAGE_SIZE, shortTime } from './discussion';
import { allNamed, assertSameHost, type Link, named, type Site, text } from './link';

const PATH = /^\/(.+?)\/-\/(issues|work_items|merge_requests)\/(\d+)(?:\/|$)/;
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
type Note = z.infer<typeof note>;

function commentOf({ author, created_at: time, body, position: at, resolved }: Note, index: number): Comment {
  const place = at?.new_line
    ? `${at.new_path}:${at.new_line}`
    : at?.old_line
      ? `old ${at.old_path}:${at.old_line}`
      : at?.new_path;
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

/** One read of an issue or a merge request. */
class Reading {
  readonly gaps = new Gaps();

  constructor(
    private readonly url: URL,
    private readonly tools: ReadingTools,
    private readonly values: ToolValues,
    private readonly signal: AbortSignal,
  ) {}

  ask<T>(tool: string, schema: z.ZodType<T>, more: ToolValues = {}): Promise<T> {
    return this.tools.data(tool, { ...this.values, ...more }, schema, this.signal);
  }

  async discussion(
    tool: string,
    notesTool: string,
    sign: string,
  ): Promise<Discussion & { notes: Note[]; fileCount: string }> {
    const found = await this.ask(tool, head);
    assertSameHost(this.url, found.web_url);
    const threads = await this.gaps.pages('comments', async (page) => {
      const { items, pagination } = await this.ask(notesTool, discussions, { page, per_page: PAGE_SIZE });
      // Past 10,000 entries, and behind some proxies, the headers for paging are missing.
      return {
        items: items.map(({ notes }) => notes),
        hasMore: Boolean(pagination?.x_next_page) || items.length === PAGE_SIZE,
      };
    });
    const { state, author, assignees, reviewers, labels, milestone, source_branch: source } = found;
    return {
      title: `${sign} ${found.title}`,
      facts: {
        State: state,
        Opened: [author, shortTime(found.created_at)],
        Branch: source && `${source} into ${found.target_branch}`,
        Assignees: assignees,
        Reviewers: reviewers,
        Labels: labels,
        Milestone: milestone,
        Due: found.due_date,
      },
      body: found.description,
      threads: threads.map((notes) => notes.filter(({ system, body }) => !system || VERDICT.test(body)).map(commentOf)),
      notes: threads.flat(),
      fileCount: found.changes_count,
    };
  }

  /** The server has no tool for an issue's changes. GitLab notes each that mentions it, and a search finds their titles. */
  async changesOf(project: string, issue: string, notes: readonly Note[]): Promise<ResourceEntry[]> {
    const changes = new Map<string, string>();
    for (const { body } of notes.filter(({ system }) => system)) {
      const [, other = '', number] = CHANGE_MENTION.exec(body) ?? [];
      const path = other.includes('/') ? other : project.replace(/[^/]+$/, (own) => other || own);
      if (number) changes.set(`${this.url.origin}/${path}/-/merge_requests/${number}`, `${other}!${number}`);
    }
    const candidates = z.array(head.pick({ title: true, description: true }).extend({ iid: z.coerce.number() }));
    const search = this.tools.data(
      'list_merge_requests',
      { project_id: project, search: `#${issue}` },
      candidates,
      this.signal,
    );
    const mention = new RegExp(`(?<![\\w/])#${issue}\\b`);
    for (const { iid, title, description } of (await new Gaps().orNone('changes', search)) ?? []) {
      const uri = `${this.url.origin}/${project}/-/merge_requests/${iid}`;
      if (changes.has(uri) || mention.test(`${title}\n${description}`)) changes.set(uri, `!${iid} ${title}`);
    }
    return [...changes].map(([uri, name]) => ({ uri, name }));
  }
}

function issueLink(url: URL, project: string, number: string): Link {
  return {
    name: `${project}#${number}`,
    needs: ['get_issue', 'project_id', 'issue_iid'],
    async read(tools, signal) {
      const reading = new Reading(url, tools, { project_id: project, issue_iid: number }, signal);
      const issue = await reading.discussion('get_issue', 'list_issue_discussions', `#${number}`);
      return contentOf({ ...issue, related: await reading.changesOf(project, number, issue.notes) }, reading.gaps);
    },
  };
}

function changeLink(url: URL, project: string, number: string): Link {
  return {
    name: `${project}!${number}`,
    needs: ['get_merge_request', 'project_id', 'merge_request_iid'],
    async read(tools, signal) {
      const reading = new Reading(url, tools, { project_id: project, merge_request_iid: number }, signal);
      const { gaps } = reading;
      const change = await reading.discussion('get_merge_request', 'mr_discussions', `!${number}`);
      const files = await gaps.orNone('difference', reading.ask('get_merge_request_diffs', z.array(file)));
      return contentOf({ ...change, diff: files && diffOf(files, change.fileCount, gaps) }, gaps);
    },
  };
}

export const gitlab: Site = {
  mention: /gitlab/i,
  defaultHost: 'gitlab.com',
  linkAt(url) {
    const [, project, kind, number] = PATH.exec(url.pathname) ?? [];
    if (!project || !number) return undefined;
    return (kind === 'merge_requests' ? changeLink : issueLink)(url, unescape(project), number);
  },
};
