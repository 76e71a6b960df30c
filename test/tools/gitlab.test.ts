// The real @zereight/mcp-gitlab, on a stand-in for GitLab's API with invented data in the fields that GitLab sends.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { estimateTokens } from '../../src/content/tokens';
import { bin, CAN_RUN, install, real } from './real-databases';
import { open, program } from './support';

const AT = '2026-06-12T10:00:07.120Z';
const REMARK =
  'I saw this again on Monday, after the bank had timed out. The second request had the same amount, and a new reference.';

async function tracker() {
  const routes: Record<string, unknown> = {};
  const api = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url!, 'http://api');
    const answer = routes[pathname.replace('/api/v4/projects/shop%2Fweb%2Fcheckout/', '')];
    const [page, size] = [Number(searchParams.get('page') ?? 1), Number(searchParams.get('per_page') ?? 20)];
    const isList = Array.isArray(answer);
    const headers = {
      'content-type': 'application/json',
      'x-next-page': isList && page * size < answer.length ? page + 1 : '',
    };
    const body = isList ? answer.slice((page - 1) * size, page * size) : (answer ?? { message: '404 Not found' });
    response.writeHead(answer ? 200 : 404, headers).end(JSON.stringify(body));
  });
  await once(api.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void api.close());
  const origin = `http://127.0.0.1:${(api.address() as AddressInfo).port}`;
  const project = `${origin}/shop/web/checkout`;
  const user = (username: string) => ({
    id: 4,
    username,
    name: username,
    avatar_url: `${origin}/uploads/avatar/4.png`,
    web_url: `${origin}/${username}`,
  });
  const times = { created_at: AT, updated_at: AT };
  const common = {
    id: 900,
    project_id: 7,
    state: 'opened',
    author: user('ann'),
    assignees: [user('bo')],
    labels: ['bug'],
    ...times,
    closed_at: null,
  };
  const note = (body: string, more = {}) => ({
    id: 1,
    type: null,
    body,
    author: user('bo'),
    ...times,
    system: false,
    noteable_id: 900,
    project_id: 7,
    resolvable: false,
    ...more,
  });
  const thread = (...notes: object[]) => ({
    id: '6a9c1750b37d513a43987b574953fceb50b03ce7',
    individual_note: notes.length === 1,
    notes,
  });
  const change = {
    ...common,
    iid: 42,
    title: 'Give refunds a key',
    description: 'Closes #41',
    source_branch: 'key',
    target_branch: 'main',
    merged_at: null,
    merge_commit_sha: null,
    changes_count: '3',
    web_url: `${project}/-/merge_requests/42`,
  };
  const file = (path: string, diff: string) => ({
    old_path: path,
    new_path: path,
    a_mode: '100644',
    b_mode: '100644',
    diff,
    new_file: false,
    renamed_file: false,
    deleted_file: false,
  });
  const comments = [
    thread(note('mentioned in merge request bank!7', { system: true })),
    ...Array.from({ length: 130 }, (_, i) => thread(note(`${REMARK} (${i + 1})`))),
  ];
  Object.assign(routes, {
    'issues/41': {
      ...common,
      iid: 41,
      title: 'Refunds are sent twice',
      description: '1. Refund\r\n2. Reload',
      milestone: null,
      web_url: `${project}/-/issues/41`,
    },
    'issues/41/discussions': comments,
    merge_requests: [change, { ...change, iid: 50, description: 'Closes #410' }],
    'merge_requests/42': change,
    'merge_requests/42/changes': {
      changes: [file('refund.js', '@@ -1 +1 @@\n-send();\n+sendOnce(key);\n'), file('big.json', '')],
    },
    'merge_requests/42/discussions': [
      thread(
        note('Store it first:\n```js\nsave(key);', {
          resolved: true,
          position: { new_path: 'refund.js', new_line: 1 },
        }),
        note('Done.', { author: user('ann') }),
      ),
      thread(note('added 1 commit', { system: true })),
      thread(note('approved this merge request', { system: true })),
    ],
  });
  const env = {
    GITLAB_API_URL: `${origin}/api/v4`,
    GITLAB_PERSONAL_ACCESS_TOKEN: 'invented-token',
    GITLAB_DISABLE_VERSION_CHECK: 'true',
  };
  const opened = await open(program(bin('node'), [join(real.packages, '@zereight/mcp-gitlab/build/index.js')], env));
  return { ...opened, origin, project, routes, comment: (body: string) => comments.push(thread(note(body))) };
}

describe.skipIf(!CAN_RUN)('links to GitLab', () => {
  beforeAll(install, 900_000);

  test('an issue has every comment and names its changes, in less than half the tokens', async () => {
    const { read, text, project, origin, comment } = await tracker();
    const link = `${project}/-/issues/41#note_3`;
    const { items, origin: from } = await read(link);
    const issue = items[0].text as string;
    expect(issue.slice(0, issue.indexOf(REMARK))).toMatchInlineSnapshot(`
      "# #41 Refunds are sent twice

      - State: opened
      - Opened: ann, 2026-06-12 10:00Z
      - Assignees: bo
      - Labels: bug

      1. Refund
      2. Reload

      ## Comments

      ### bo, 2026-06-12 10:00Z

      "
    `);
    expect(issue.match(/(?<=\()\d+/g)).toEqual(Array.from({ length: 130 }, (_, i) => `${i + 1}`));
    expect([items[0].findings, from.entry?.name]).toEqual([[], '#41 Refunds are sent twice']);
    expect(from.entry?.links).toEqual([
      { role: 'related', name: 'bank!7', uri: `${origin}/shop/web/bank/-/merge_requests/7` },
      { role: 'related', name: '!42 Give refunds a key', uri: `${project}/-/merge_requests/42` },
    ]);

    const call = (tool: string) => text(`mcp-tool:${tool}project_id=shop/web/checkout&issue_iid=41`);
    const raw = [
      await call('get_issue?'),
      await call('list_issue_discussions?per_page=100&'),
      await call('list_issue_discussions?per_page=100&page=2&'),
    ];
    const ratio = estimateTokens(issue) / estimateTokens(raw.join(''));
    expect(ratio).toBeCloseTo(0.23, 1);

    comment('Fixed.');
    expect(await text(link)).toBe(`${issue}\n### bo, 2026-06-12 10:00Z\n\nFixed.\n`);
  });

  test('a merge request has its review and its difference, and says what it lacks', async () => {
    const { text, project, routes } = await tracker();
    expect(await text(`${project}/-/merge_requests/42/diffs`)).toMatchInlineSnapshot(`
      "# !42 Give refunds a key

      - State: opened
      - Opened: ann, 2026-06-12 10:00Z
      - Branch: key into main
      - Assignees: bo
      - Labels: bug

      **Incomplete:** GitLab gives no difference for big.json.

      **Incomplete:** The difference has 2 of 3 files.

      Closes #41

      ## Comments

      ### bo, 2026-06-12 10:00Z, on refund.js:1, resolved

      Store it first:
      \`\`\`js
      save(key);
      \`\`\`

      #### Reply by ann, 2026-06-12 10:00Z

      Done.

      ### bo, 2026-06-12 10:00Z

      approved this merge request

      ## Difference

      \`\`\`diff
      --- a/refund.js
      +++ b/refund.js
      @@ -1 +1 @@
      -send();
      +sendOnce(key);
      --- a/big.json
      +++ b/big.json
      \`\`\`
      "
    `);
    delete routes['merge_requests/42/discussions'];
    expect(await text(`${project}/-/merge_requests/42`)).toMatch(
      /Incomplete:\*\* The comments could not be read[^]*sendOnce/,
    );
  });

  test('a link is refused for another host, and unless the user named it; no tool that writes is offered', async () => {
    const { read, project, called, list } = await tracker();
    await expect(read(`${project}/-/issues/41`, { mayRunLookup: false })).rejects.toMatchObject({ kind: 'denied' });
    expect(called()).toEqual([]);
    await expect(read('https://gitlab.example.test/shop/web/checkout/-/issues/41')).rejects.toThrow(
      /reads 127\.0\.0\.1.*link is to gitlab\.example\.test/,
    );
    await expect(read(`${project}/-/issues/9`)).rejects.toMatchObject({ kind: 'not-found' });
    const names = (await list()).templates.entries.map(({ name }) => name);
    expect([
      names.includes('get_issue'),
      names.filter((name) => /^(?:create|update|delete|merge)_/.test(name)),
    ]).toEqual([true, []]);
  });
});
