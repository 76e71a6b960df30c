// GitHub's and Atlassian's servers cannot run here. These answers have the forms that their source gives them.
import { describe, expect, test } from 'vitest';
import { linkTargets } from '../../src/servers/link-targets';
import type { Comparison } from '../../src/compare/comparisons';
import { unwatched } from '../../src/delivery/destination';
import { bookmarkOf, contentOf, targetOfStored } from '../../src/servers/target';
import { appWith, NEVER, serving } from '../support/app';
import { startWireServer } from '../support/wire-server';
import { open } from './support';

const says = (text: string) => ({ content: [{ type: 'text', text }] });
const toolOf = ([name, values]: [string, string]) => ({
  name,
  annotations: { readOnlyHint: true },
  inputSchema: {
    properties: Object.fromEntries(values.split(' ').map((each) => [each, {}])),
    required: [values.split(' ')[0]],
  },
});

function script(
  tools: Record<string, string>,
  answer: (name: string, values: Record<string, never>) => object = () => ({}),
) {
  const handlers = {
    'tools/list': () => ({ tools: Object.entries(tools).map(toolOf) }),
    'tools/call': (call) => {
      const result = answer(call.name, call.arguments);
      return 'content' in result ? result : says(JSON.stringify(result));
    },
  };
  return { wire: 'http', era: 'modern', capabilities: { tools: {} }, handlers } as const;
}
const serverOf = async (...parts: Parameters<typeof script>) => open((await startWireServer(script(...parts))).launch);

describe('GitHub', () => {
  const TOOLS = {
    issue_read: 'method issue_number',
    pull_request_read: 'method pullNumber',
    get_file_contents: 'owner repo path ref',
  };
  const REPO = 'https://github.com/shop/checkout';
  const by = (login: string, hour: number) => ({ user: { login, id: 1 }, created_at: `2026-06-12T0${hour}:00:00Z` });

  test('an issue has its comments from every page, counts those withheld, and names only changes of its host', async () => {
    const references = [`${REPO}/pull/42`, 'mcp-tool:issue_read?method=get', 'https://other.test/a/b/pull/1'].map(
      (url) => ({ number: 42, title: 'Key', url }),
    );
    const { read } = await serverOf(TOOLS, (_, { method, page }) =>
      method === 'get'
        ? {
            ...by('ann', 1),
            title: 'Twice',
            state: 'closed',
            state_reason: 'completed',
            html_url: `${REPO}/issues/41`,
            comments: 103,
            closed_by_pull_requests: { total_count: 3, references },
          }
        : Array.from({ length: page === 1 ? 100 : 2 }, () => ({ ...by('bo', 2), body: 'Same here.' })),
    );
    const { items, origin } = await read(`${REPO}/issues/41`);
    expect(items[0].text).toMatch(/^# #41 Twice\n\n- State: closed, completed\n[^]*This has 102 of 103 comments/);
    expect(items[0].text.match(/Same here/g)).toHaveLength(102);
    expect(origin.entry?.links).toEqual([{ role: 'related', name: '#42 Key', uri: `${REPO}/pull/42` }]);
    await expect(read('https://git.example.test/shop/checkout/issues/41')).rejects.toMatchObject({ kind: 'denied' });
  });

  test('a pull request has its comments, reviews and threads in order of time, and its difference', async () => {
    const onLine = (body: string, hour: number) => ({
      body,
      path: 'refund.js',
      line: 1,
      author: 'bo',
      created_at: by('', hour).created_at,
    });
    const answers = {
      get: {
        ...by('ann', 1),
        title: 'Key',
        body: 'Closes #41',
        state: 'closed',
        merged: true,
        html_url: `${REPO}/pull/42`,
        head: { ref: 'key' },
        base: { ref: 'main' },
      },
      get_comments: [{ ...by('cy', 5), body: 'Thanks.' }],
      get_reviews: [
        { state: 'COMMENTED' },
        { user: { login: 'bo' }, state: 'CHANGES_REQUESTED', submitted_at: '2026-06-12T03:00:00Z' },
      ],
      get_review_comments: {
        review_threads: [
          {
            is_resolved: true,
            is_outdated: false,
            total_count: 3,
            comments: [onLine('Store it.', 2), onLine('First.', 4)],
          },
        ],
        pageInfo: { hasNextPage: false },
      },
      get_diff: says('--- a/refund.js\n+++ b/refund.js\n+sendOnce(key);\n'),
    };
    const { text } = await serverOf(TOOLS, (_, { method }) => answers[method]);
    expect(await text(`${REPO}/pull/42/files`)).toMatchInlineSnapshot(`
      "# #42 Key

      - State: merged
      - Opened: ann, 2026-06-12 01:00Z
      - Branch: key into main

      **Incomplete:** The server left out 1 comment on lines.

      Closes #41

      ## Comments

      ### bo, 2026-06-12 02:00Z, on refund.js:1, resolved

      Store it.

      #### Reply by bo, 2026-06-12 04:00Z

      First.

      ### bo, 2026-06-12 03:00Z, changes requested

      ### cy, 2026-06-12 05:00Z

      Thanks.

      ## Difference

      \`\`\`diff
      --- a/refund.js
      +++ b/refund.js
      +sendOnce(key);
      \`\`\`
      "
    `);
  });

  test('a file is found on a branch with a slash in its name, and never taken from another branch or host', async () => {
    const { read } = await serverOf(TOOLS, (_, { ref, path }) => {
      if (ref !== 'fix/key' && ref !== 'main')
        return { ...says(`could not resolve ref "${ref}" as a branch or a tag`), isError: true };
      if (path === '/') return [{ html_url: `${REPO}/tree/${ref}/docs` }];
      const note =
        ref === 'main' ? " Note: the provided ref 'main' does not exist, default branch 'trunk' was used instead." : '';
      return {
        content: [
          ...says(`successfully downloaded${note}`).content,
          { type: 'resource', resource: { uri: 'repo://a', text: `# ${path}` } },
        ],
      };
    });
    expect((await read(`${REPO}/blob/fix/key/docs/a%20b.md#L3`)).items).toMatchObject([
      { text: '# docs/a b.md', format: 'markdown', findings: [] },
    ]);
    for (const ref of ['main', 'gone'])
      await expect(read(`${REPO}/blob/${ref}/a.md`)).rejects.toMatchObject({ kind: 'not-found' });
    await expect(read('https://git.example.test/shop/checkout/blob/fix/key/a.md')).rejects.toMatchObject({
      kind: 'denied',
    });
  });
});

describe('mcp-atlassian', () => {
  const TOOLS = {
    jira_get_issue: 'issue_key comment_limit update_history',
    confluence_get_page: 'page_id',
    confluence_get_comments: 'page_id',
  };
  const SITE = 'https://shop.atlassian.net';
  const wrapped = (data: object) => ({
    ...says(JSON.stringify(data)),
    structuredContent: { result: JSON.stringify(data) },
  });

  test('an issue reads by its link or its key, with the fields that people wrote', async () => {
    const sent: object[] = [];
    const issue = {
      key: 'PAY-41',
      summary: 'Twice',
      description: 'It is sent twice.',
      browse_url: `${SITE}/browse/PAY-41`,
      status: { name: 'Open' },
      reporter: { display_name: 'Ann Lee', name: 'ann' },
      created: '2026-06-12 10:00:00 UTC',
      attachments: [{ filename: 'log.txt' }],
      customfield_1: { name: 'Acceptance criteria', value: 'One request only' },
      customfield_2: { name: 'Rank', value: '0|i0001' },
      issuelinks: [{ outward_issue: { key: 'PAY-7', fields: { summary: 'Keys' } } }],
      comments: [{ id: '1', body: 'Same here.', author: { display_name: 'Bo' }, created: '2026-06-13' }],
    };
    const { read, text } = await serverOf(TOOLS, (_, values) => (sent.push(values), wrapped(issue)));
    const { items, origin } = await read(`${SITE}/jira/software/projects/PAY/boards/1?selectedIssue=PAY-41`);
    expect(items[0].text).toMatchInlineSnapshot(`
      "# PAY-41 Twice

      - State: Open
      - Opened: Ann Lee, 2026-06-12 10:00:00 UTC
      - Attached, not included: log.txt

      It is sent twice.

      ## Acceptance criteria

      One request only

      ## Comments

      ### Bo, 2026-06-13

      Same here.
      "
    `);
    expect(origin.entry?.links).toEqual([{ role: 'related', name: 'PAY-7 Keys', uri: `${SITE}/browse/PAY-7` }]);
    expect(sent).toMatchObject([{ issue_key: 'PAY-41', update_history: false }]);
    expect(await text('PAY-41')).toBe(items[0].text);
    await expect(read('https://other.atlassian.net/browse/PAY-41')).rejects.toMatchObject({ kind: 'denied' });
    issue.comments = Array(100).fill(issue.comments[0]);
    expect(await text('PAY-41')).toContain('only the newest 100 comments');
  });

  test('a page has its comments, and a failure that comes as a success is a failure', async () => {
    const { read, text } = await serverOf(TOOLS, (name, { page_id, title }) => {
      if (name === 'confluence_get_comments')
        return wrapped([
          { id: '1', body: 'Why?', author: 'Bo' },
          { id: '2', body: 'Law.', author: 'Ann', parent_comment_id: '1' },
        ]);
      if (page_id !== '77' && title !== 'Refund rules')
        return wrapped({ error: 'Page not found with the provided identifiers.' });
      return wrapped({
        metadata: {
          id: '77',
          title: 'Refund rules',
          url: `${SITE}/wiki/spaces/PAY/pages/77`,
          content: { value: 'Within 14 days.' },
        },
      });
    });
    for (const path of [
      'wiki/spaces/PAY/pages/77/Refund+rules',
      'pages/viewpage.action?pageId=77',
      'display/PAY/Refund+rules',
    ]) {
      expect(await text(`${SITE}/${path}`)).toBe(
        '# Refund rules\n\nWithin 14 days.\n\n## Comments\n\n### Bo\n\nWhy?\n\n#### Reply by Ann\n\nLaw.\n',
      );
    }
    await expect(read(`${SITE}/wiki/spaces/PAY/pages/78`)).rejects.toMatchObject({ kind: 'not-found' });
  });
});

test("a server's own resource may have the address of an issue", async () => {
  const uri = 'https://github.com/shop/checkout/issues/41';
  const { launch } = await startWireServer(
    serving(
      { [uri]: 'Its own.' },
      { capabilities: { resources: {}, tools: {} }, handlers: script({ other: 'a' }).handlers },
    ),
  );
  expect(await (await open(launch)).text(uri, { mayRunLookup: false })).toBe('Its own.');
});

test('what is typed goes to the servers whose configuration fits, and none of them starts', async () => {
  const machine = await appWith({ web: script({ fetch: 'url max_length', ping: 'host' }) });
  const npx = (name: string, env = {}) => ({ command: 'npx', args: ['-y', name], env });
  machine.write('User/mcp.json', {
    servers: {
      ...machine.servers,
      work: npx('@zereight/mcp-gitlab', { GITLAB_API_URL: 'https://git.shop.test/api/v4' }),
      open: npx('@zereight/mcp-gitlab'),
      asked: npx('@zereight/mcp-gitlab', { GITLAB_API_URL: '${env:GITLAB}' }),
      hub: { url: 'https://api.githubcopilot.com/mcp/' },
      own: {
        command: 'docker',
        args: ['run', '-e', 'GITHUB_HOST=https://hub.shop.test', 'ghcr.io/github/github-mcp-server'],
      },
      docs: { command: 'uvx', args: ['mcp-atlassian', '--jira-url', 'https://ann:pw@shop.test/jira/'] },
      off: { ...npx('mcp-atlassian'), disabled: true },
    },
  });
  const { app } = await machine.openWindow();
  const servers = await app.registry.all();
  await (await app.registry.find('web')).lists.load({ interactive: true });
  const found = (text: string) =>
    linkTargets(text, servers)
      .map(({ target, title, isSure }) => `${target.server.name} ${title}${isSure ? '' : '?'}`)
      .sort();
  expect(found(' https://git.shop.test/a/b/-/issues/41\n')).toEqual(['work a/b#41']);
  expect(found('https://gitlab.com/a/b/-/merge_requests/2')).toEqual(['open a/b!2']);
  expect(found('https://git.other.test/a/b/-/issues/41')).toEqual(['asked a/b#41?', 'open a/b#41?', 'web Fetch?']);
  expect(found('https://github.com/a/b/pull/3')).toEqual(['hub a/b#3']);
  expect(found('https://hub.shop.test/a/b/pull/3')).toEqual(['own a/b#3']);
  expect(found('orders')).toEqual([]);
  expect(linkTargets('PAY-41', servers)).toMatchObject([{ target: { uri: 'https://shop.test/jira/browse/PAY-41' } }]);
  expect(linkTargets('https://example.test/a?b=1#c', servers)).toMatchObject([
    { target: { uri: 'mcp-tool:fetch?url=https%3A%2F%2Fexample.test%2Fa%3Fb%3D1%23c', mayRunLookup: true } },
  ]);
  expect(servers.filter(({ session }) => session.state !== 'stopped').map(({ name }) => name)).toEqual(['web']);
});

test('an attached link counts as unlisted, is read anew, and has changed with a new comment', async () => {
  const uri = 'https://github.com/shop/checkout/issues/41';
  const comments = [{ body: 'First.' }];
  const github = script({ issue_read: 'method issue_number' }, (_, { method }) =>
    method === 'get' ? { title: 'Twice', state: 'open', html_url: uri } : comments,
  );
  const { app, target, deliver } = await appWith({ github });
  const link = await target(`github ${uri}`, { mayRunLookup: true });
  await deliver({ targets: [link] });
  const [record] = app.history.list.items;
  expect(record.items).toMatchObject([{ title: '#41 Twice', wasListed: false }]);
  comments.push({ body: 'Second.' });
  await deliver(await app.history.requestFor(record));
  await expect.poll(() => app.history.list.items.find(({ id }) => id === record.id)?.items[0].source).toBe('changed');
});

test('a GitLab under a path is told from a group by the address in its answer', async () => {
  const tools = { get_issue: 'project_id issue_iid', list_issue_discussions: 'project_id' };
  const mention = { body: 'mentioned in merge request !7', system: true };
  const { read } = await serverOf(tools, (name, { project_id }) => {
    if (project_id !== 'shop/checkout') return { ...says('404 Project Not Found'), isError: true };
    if (name !== 'get_issue') return { items: [{ notes: [mention] }] };
    return { title: 'Twice', state: 'opened', web_url: 'https://shop.test/git/shop/checkout/-/issues/41' };
  });
  expect((await read('https://shop.test/git/shop/checkout/-/issues/41')).origin.entry).toMatchObject({
    name: '#41 Twice',
    links: [{ uri: 'https://shop.test/git/shop/checkout/-/merge_requests/7' }],
  });
  await expect(read('https://shop.test/other/shop/checkout/-/issues/41')).rejects.toMatchObject({ kind: 'not-found' });
});

test('a link that is pinned or in a set opens in a new window, and compares with its new comments', async () => {
  const uri = 'https://github.com/shop/checkout/issues/41';
  const comments = [{ body: 'First.', user: 'ann' }];
  const github = script({ issue_read: 'method issue_number' }, (_, { method }) =>
    method === 'get' ? { title: 'Twice', state: 'open', html_url: uri } : comments,
  );
  const today = await appWith({ github });
  const setUser = { isForModel: true, progress: unwatched(), approve: async () => true };
  const link = await today.target(`github ${uri}`, { mayRunLookup: true });
  await today.app.bookmarks.pin([await bookmarkOf(today.app.uriSecrets, { ...link, content: await contentOf(link) })]);
  today.write('shop/.vscode/mcp-context.json', {
    version: 1,
    sets: { ticket: { items: [{ server: 'github', uri }] } },
  });
  await today.deliver(await today.app.setReader.requestFor((await today.app.sets.named('ticket'))[0], setUser));
  expect(today.chat.text()).toMatch(/# #41 Twice[^]*First\./);

  comments.push({ body: 'Second.', user: 'bo' });
  const { app, deliver, chat } = await today.openWindow();
  const addedIn = async (comparison: Promise<Comparison>) =>
    (await app.comparisons.asUnifiedText(await comparison, NEVER)).match(/^[+-](?![+-]).+/gm);
  const [set] = await app.sets.named('ticket');
  await app.setReader.check(set, setUser);
  await expect.poll(() => app.setReader.changedSince(set, set.items[0])).toMatchObject([{ source: 'changed' }]);
  const sinceAttached = app.comparisons.withSource(app.history.lastOf(set.key)!, NEVER);
  expect(await addedIn(sinceAttached)).toEqual(['+### bo', '+Second.']);

  const [pin] = app.bookmarks.pins.items;
  expect(pin.title).toBe('#41 Twice');
  await deliver(await app.setReader.requestForPins(unwatched()));
  expect(chat.text()).toContain('Second.');
  comments.push({ body: 'Third.', user: 'cy' });
  const pinned = await targetOfStored(app, pin.ref, { mayRunLookup: true });
  expect(await addedIn(app.comparisons.withPrevious(pinned, NEVER))).toEqual(['+### cy', '+Third.']);
});
