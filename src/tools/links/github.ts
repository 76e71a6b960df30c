// github/github-mcp-server
import { unescape } from 'node:querystring';
import * as z from 'zod';
import { Failure, messageOf } from '../../base/failure';
import { counted } from '../../base/wording';
import { textOf } from '../results';
import { type Comment, contentOf, Gaps, PAGE_SIZE, shortTime } from './discussion';
import { allNamed, type Ask, assertSameHost, type Link, named, type Site, text } from './link';

const PATH = /^\/([\w.-]+)\/([\w.-]+)\/(?:(issues|pull)\/(\d+)(?:\/|$)|blob\/([^/]+\/.+))/;
const FILES = 'get_file_contents';
/** A branch's name may have this many parts. */
const MOST_REF_PARTS = 4;

const count = z.number().default(0);
const branch = z.object({ ref: z.string() }).optional();
const head = z.object({
  title: z.string(),
  body: text,
  state: z.string(),
  state_reason: text,
  draft: z.boolean().optional(),
  merged: z.boolean().optional(),
  html_url: z.string(),
  created_at: text,
  user: named,
  assignees: allNamed,
  labels: allNamed,
  milestone: named,
  comments: count,
  head: branch,
  base: branch,
  closed_by_pull_requests: z
    .object({ total_count: count, references: z.array(z.object({ number: z.number(), title: text, url: z.string() })) })
    .optional()
    .catch(undefined),
});
/** Also a review, which has a verdict. */
const comment = z.object({ body: text, user: named, created_at: text, submitted_at: text, state: text });
const reviewThreads = z.object({
  review_threads: z.array(
    z.object({
      is_resolved: z.boolean(),
      is_outdated: z.boolean(),
      total_count: count,
      comments: z.array(z.object({ body: text, author: named, created_at: text, path: text, line: count })),
    }),
  ),
  pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().optional() }),
});

async function commentsBy(method: string, part: string, ask: Ask, gaps: Gaps): Promise<Comment[][]> {
  const found = await gaps.pages(part, async (page) => {
    const items = await ask(method, z.array(comment), { page, perPage: PAGE_SIZE });
    return { items, hasMore: items.length === PAGE_SIZE };
  });
  // A review without words or a verdict only holds comments on lines.
  return found
    .filter(({ body, state }) => body !== '' || state !== 'COMMENTED')
    .map(({ user, body, state, created_at, submitted_at }) => [
      { author: user, time: created_at || submitted_at, body, notes: [state.toLowerCase().replace('_', ' ')] },
    ]);
}

async function commentsOnLines(ask: Ask, gaps: Gaps): Promise<Comment[][]> {
  let after: string | undefined;
  const threads = await gaps.pages('comments on lines', async () => {
    const page = await ask('get_review_comments', reviewThreads, { perPage: PAGE_SIZE, after });
    after = page.pageInfo.endCursor;
    return { items: page.review_threads, hasMore: page.pageInfo.hasNextPage };
  });
  const lacking = threads.reduce((sum, each) => sum + Math.max(0, each.total_count - each.comments.length), 0);
  if (lacking > 0) gaps.sentences.push(`The server left out ${counted(lacking, 'comment')} on lines.`);
  return threads.map(({ comments, is_resolved, is_outdated }) =>
    comments.map(({ author, created_at: time, body, path, line }, index) => {
      const notes = [`on ${path}${line ? `:${line}` : ''}`, is_resolved && 'resolved', is_outdated && 'outdated'];
      return { author, time, body, notes: index === 0 ? notes : [] };
    }),
  );
}

function discussionLink(url: URL, owner: string, repo: string, number: number, isChange: boolean): Link {
  const [tool, key] = isChange ? ['pull_request_read', 'pullNumber'] : ['issue_read', 'issue_number'];
  const values = { owner, repo, [key]: number };
  return {
    name: `${owner}/${repo}#${number}`,
    needs: [tool, 'method', key],
    async read(tools, signal) {
      const ask: Ask = (method, schema, more) => tools.data(tool, { method, ...values, ...more }, schema, signal);
      const found = await ask('get', head);
      assertSameHost(url, found.html_url);
      const gaps = new Gaps();
      const threads = await commentsBy('get_comments', 'comments', ask, gaps);
      if (threads.length < found.comments)
        gaps.sentences.push(`This has ${threads.length} of ${found.comments} comments.`);
      if (isChange)
        threads.push(...(await commentsBy('get_reviews', 'reviews', ask, gaps)), ...(await commentsOnLines(ask, gaps)));
      threads.sort(([a], [b]) => (a?.time ?? '').localeCompare(b?.time ?? ''));
      const diff = isChange
        ? await gaps.orNone('difference', tools.call(tool, { method: 'get_diff', ...values }, signal))
        : undefined;
      const { references = [], total_count: closing = 0 } = found.closed_by_pull_requests ?? {};
      const facts = {
        State: [found.merged ? 'merged' : found.state, found.draft ? 'draft' : found.state_reason],
        Opened: [found.user, shortTime(found.created_at)],
        Branch: found.head && found.base && `${found.head.ref} into ${found.base.ref}`,
        Assignees: found.assignees,
        Labels: found.labels,
        Milestone: found.milestone,
        'Closing pull requests':
          closing > references.length ? `${closing}, of which ${references.length} are named` : '',
      };
      const related = references.map((each) => ({ uri: each.url, name: `#${each.number} ${each.title}` }));
      const title = `#${number} ${found.title}`;
      return contentOf({ title, facts, body: found.body, threads, diff: diff && textOf(diff), related, gaps });
    },
  };
}

/** `path` is a branch, a tag or a commit, and then the file. Only the server knows where the first ends. */
function fileLink(url: URL, owner: string, repo: string, path: string): Link {
  const segments = path.split('/').map((segment) => unescape(segment));
  const name = segments.at(-1) ?? '';
  return {
    name: `${owner}/${repo}: ${name}`,
    needs: [FILES, 'owner', 'repo', 'path', 'ref'],
    async read(tools, signal) {
      for (let parts = 1; parts < Math.min(segments.length, MOST_REF_PARTS + 1); parts++) {
        const values = { owner, repo, ref: segments.slice(0, parts).join('/') };
        // A file comes without its address, and the entries of a folder with theirs.
        const top = await tools
          .data(FILES, { ...values, path: '/' }, z.array(z.object({ html_url: text })), signal)
          .catch((error: unknown) => {
            if (!messageOf(error).includes('could not resolve ref')) throw error;
          });
        if (!top) continue;
        assertSameHost(url, top.find((entry) => /\/(?:blob|tree)\//.test(entry.html_url))?.html_url);
        const { blocks } = await tools.call(FILES, { ...values, path: segments.slice(parts).join('/') }, signal);
        if (blocks.some(({ link }) => link)) throw new Failure('too-large', 'The server gives only files under 1 MB.');
        const file = blocks.find(({ uri }) => uri !== undefined);
        // For a branch that is gone, the server may give the file of another.
        if (!file || blocks[0]?.text?.includes('was used instead')) break;
        return { item: { text: file.text ?? (file.blob === undefined ? '' : undefined), blob: file.blob }, name };
      }
      throw new Failure('not-found', `${owner}/${repo} has no file at ${segments.join('/')}.`);
    },
  };
}

export const github: Site = {
  mention: /github(?:-mcp|copilot|_|$)|gh-host/im,
  defaultHost: 'github.com',
  linkAt(url) {
    const [, owner, repo, kind, number, file] = PATH.exec(url.pathname) ?? [];
    if (!owner || !repo) return undefined;
    if (file) return fileLink(url, owner, repo, file);
    return discussionLink(url, owner, repo, Number(number), kind === 'pull');
  },
};
