// sooperset/mcp-atlassian
import { unescape } from 'node:querystring';
import * as z from 'zod';
import type { ToolValues } from '../../base/tool';
import { type ReadingTools, understood } from '../adapter';
import { textOf, toolFailure } from '../results';
import { type Comment, contentOf, Gaps } from './discussion';
import { allNamed, type Ask, assertSameHost, type Link, named, type Site, text } from './link';

export const ISSUE_KEY = /^[A-Z][A-Z\d_]+-\d+$/;
/** The most that the server gives, which are the newest. */
const MOST_COMMENTS = 100;

const comment = z.object({ id: text, body: text, author: named, created: text, parent_comment_id: text });
const otherIssue = z.object({ key: z.string(), fields: z.object({ summary: text }).optional() });
const issue = z.looseObject({
  key: z.string(),
  summary: text,
  description: text,
  environment: text,
  browse_url: text,
  url: text,
  created: text,
  duedate: text,
  status: named,
  resolution: named,
  issue_type: named,
  priority: named,
  reporter: named,
  assignee: named,
  labels: allNamed,
  components: allNamed,
  fix_versions: allNamed,
  attachments: z.array(z.object({ filename: text })).catch([]),
  comments: z.array(comment).default([]),
  parent: otherIssue.optional().catch(undefined),
  subtasks: z.array(otherIssue).catch([]),
  issuelinks: z
    .array(z.object({ inward_issue: otherIssue.optional(), outward_issue: otherIssue.optional() }))
    .catch([]),
});
/** A team's own field, such as the acceptance criteria. One without a space, or in braces, is Jira's bookkeeping. */
const writtenField = z.object({ name: z.string().optional(), value: z.string().regex(/^[^{].*\s/s) });
const page = z.object({
  metadata: z.object({
    id: z.coerce.string(),
    title: z.string(),
    url: text,
    space: named,
    author: named,
    content: z.object({ value: z.string() }).optional(),
  }),
});

/** The server's structured data only wraps its text, and some of its failures come as successes. */
function asking(tools: ReadingTools, signal: AbortSignal): Ask {
  return async (tool, schema, values = {}) => {
    const answer = understood(tool, z.unknown(), textOf(await tools.call(tool, values, signal)));
    const failure = z.object({ error: z.string() }).safeParse(answer).data;
    if (failure) throw toolFailure(failure.error);
    return understood(tool, schema, answer);
  };
}

function threadsOf(comments: readonly z.infer<typeof comment>[]): Comment[][] {
  const threads = new Map<string, Comment[]>();
  for (const [index, { id, parent_comment_id: parent, author, created: time, body }] of comments.entries()) {
    const thread = threads.get(parent) ?? [];
    thread.push({ author, time, body });
    threads.set(id || `at ${index}`, thread);
  }
  return [...new Set(threads.values())];
}

/** A key alone is of whichever site the server reads. */
export function issueLink(key: string, url?: URL): Link {
  const tool = 'jira_get_issue';
  return {
    name: key,
    needs: [tool, 'issue_key', 'comment_limit'],
    async read(tools, signal) {
      // By default the server adds the issue to those that the user has viewed.
      const unseen = tools.has(tool, 'update_history') && { update_history: false };
      const values = { issue_key: key, fields: '*all', expand: 'names', comment_limit: MOST_COMMENTS, ...unseen };
      const ask = asking(tools, signal);
      const found = await ask(tool, issue, values);
      if (url) assertSameHost(url, found.browse_url || found.url);
      const gaps = new Gaps();
      if (found.comments.length >= MOST_COMMENTS)
        gaps.sentences.push(`The server gives only the newest ${MOST_COMMENTS} comments.`);
      const fields = Object.entries({ ...found, environment: { name: 'Environment', value: found.environment } });
      const sections = fields.flatMap(([id, field]) => {
        const { name = id, value } = writtenField.safeParse(field).data ?? {};
        return value === undefined ? [] : `## ${name}\n\n${value}`;
      });
      const others = [
        found.parent,
        ...found.subtasks,
        ...found.issuelinks.map((each) => each.inward_issue ?? each.outward_issue),
      ];
      const start = found.browse_url.replace(/[^/]*$/, '');
      const related = others.flatMap((each) =>
        each ? { uri: start + each.key, name: `${each.key} ${each.fields?.summary ?? ''}`.trim() } : [],
      );
      const facts = {
        State: [found.status, found.resolution],
        Type: found.issue_type,
        Priority: found.priority,
        Opened: [found.reporter, found.created],
        Assignee: found.assignee,
        Labels: [...found.labels, ...found.components],
        'Fix versions': found.fix_versions,
        Due: found.duedate,
        'Attached, not included': found.attachments.map(({ filename }) => filename),
      };
      const body = [found.description, ...sections].join('\n\n');
      const title = `${found.key} ${found.summary}`;
      return contentOf({ title, facts, body, threads: threadsOf(found.comments), related, gaps });
    },
  };
}

function pageLink(url: URL, name: string, values: ToolValues): Link {
  return {
    name,
    needs: ['confluence_get_page', 'page_id'],
    async read(tools, signal) {
      const ask = asking(tools, signal);
      const { metadata: found } = await ask('confluence_get_page', page, values);
      assertSameHost(url, found.url);
      const gaps = new Gaps();
      const comments = ask('confluence_get_comments', z.array(comment), { page_id: found.id });
      const threads = threadsOf((await gaps.orNone('comments', comments)) ?? []);
      const facts = { Space: found.space, Author: found.author };
      return contentOf({ title: found.title, facts, body: found.content?.value ?? '', threads, gaps });
    },
  };
}

export const jira: Site = {
  mention: /jira|atlassian/i,
  linkAt(url) {
    const key =
      url.searchParams.get('selectedIssue') ?? /\/(?:browse|issues)\/([^/]+)\/?$/.exec(url.pathname)?.[1] ?? '';
    return ISSUE_KEY.test(key) ? issueLink(key, url) : undefined;
  },
};

export const confluence: Site = {
  mention: /confluence|atlassian/i,
  linkAt(url) {
    const words = (segment: string): string => unescape(segment.replaceAll('+', ' '));
    const [, id = url.searchParams.get('pageId'), slug] =
      /\/spaces\/[^/]+\/pages\/(\d+)(?:\/([^/]+))?/.exec(url.pathname) ?? [];
    if (id && /^\d+$/.test(id)) return pageLink(url, slug ? words(slug) : `Page ${id}`, { page_id: id });
    const [, space, title] = /\/display\/([^/]+)\/([^/]+)$/.exec(url.pathname) ?? [];
    if (space && title) return pageLink(url, words(title), { space_key: unescape(space), title: words(title) });
    return /^(?:\/wiki)?\/x\/[\w-]+$/.test(url.pathname) ? pageLink(url, 'Page', { page_id: url.href }) : undefined;
  },
};
