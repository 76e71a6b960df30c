import { expect, test } from 'vitest';
import { FakeHost, USER, WORKSPACE } from './fake-host';

const wiki = { command: 'wiki', envFile: '.env', env: { PATH: '/opt', TOKEN: '${env:TOKEN}' } };
const newHost = (): FakeHost => new FakeHost({ [USER]: { servers: { wiki } }, '/shop/.env': 'A=from-file' });

test('the fingerprint outlives the window and its environment, and changes with the credentials and the key', async () => {
  const host = newHost();
  const { fingerprint } = await host.prepare();
  host.newWindow();
  host.env = { PATH: '/other', VSCODE_PID: '7' };
  expect((await host.prepare()).fingerprint).toBe(fingerprint);
  host.env = { TOKEN: 'new' };
  expect((await host.prepare()).fingerprint).not.toBe(fingerprint);
  expect((await newHost().prepare()).fingerprint).not.toBe(fingerprint);
});

test('a launch is withdrawn when its env file changes in substance or goes', async () => {
  const host = newHost();
  for (const [content, count] of [
    ['# a comment\nA=from-file', 0],
    ['A=other', 1],
    [undefined, 2],
  ] as const) {
    await host.prepare();
    expect(host.watched).toEqual(['/shop/.env']);
    host.files['/shop/.env'] = content;
    await host.launcher.recheck();
    expect(host.withdrawn).toHaveLength(count);
  }
  expect(host.watched).toEqual([]);
});

test('forgetting approvals withdraws only the launches that had one', async () => {
  const file = { servers: { wiki: { command: 'wiki' } } };
  const host = new FakeHost({ [USER]: file, [WORKSPACE]: file });
  await Promise.all([host.prepare('user/wiki'), host.prepare('workspace/wiki')]);
  await host.launcher.forgetApprovals();
  expect(host.withdrawn).toEqual(['workspace/wiki']);
});

test.each<[object, string[]]>([
  [{ ...wiki, args: ['--password', 'in-args', '--port', '80'] }, ['in-args', 'inherited']],
  [{ url: 'https://wiki.test/${env:TOKEN}', headers: { Authorization: 'Bearer abc' } }, ['abc', 'inherited']],
  [
    {
      command: 'wiki',
      args: ['amqp://ada:in/argument@mq', '--key', '/etc/wiki/tls.pem'],
      env: { DB: 'pg://ada:in-variable@db', WIKI: 'Zq81mKx0Lw7Rt5Hn', NODE_ENV: 'production', PORT: '543210' },
    },
    ['in/argument', 'inherited', 'in-variable', 'Zq81mKx0Lw7Rt5Hn'],
  ],
  [
    {
      url: 'https://wiki.test/mcp?k=Zq81mKx0Lw7Rt5Hn&toolsets=repositories',
      headers: { Accept: 'application/json', Authorization: `Basic ${btoa('ada:lovelace')}` },
    },
    [btoa('ada:lovelace'), 'lovelace', 'Zq81mKx0Lw7Rt5Hn'],
  ],
])('the secrets of %j are named', async (entry, secrets) => {
  const host = newHost();
  host.env = { TOKEN: 'inherited', PWD: '/shop' };
  host.files[USER] = { servers: { wiki: entry } };
  expect((await host.prepare()).secrets).toEqual(secrets);
});
