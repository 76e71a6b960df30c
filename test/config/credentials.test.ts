import { expect, test } from 'vitest';
import { maskedCommandLine } from '../../src/config/command-line';
import { type Addition, parseNewServer } from '../../src/config/new-server';
import { withSecretsAsInputs } from '../../src/config/secret-inputs';

const KEY = '3f9a1c7e5b2d4086a1f3c5e7b9d20468';
const PLACES = [
  (key: string) => ({ url: `https://mcp.test/${key}/v2/mcp` }),
  (key: string) => ({ url: `https://mcp.test/mcp?tenant=a&k=${key}` }),
  (key: string) => ({ command: 'npx', args: ['-y', 'some-server', 'start', key] }),
  (key: string) => ({ command: 'npx', args: ['mcp-remote', `https://mcp.test/${key}/sse`] }),
  (key: string) => ({ command: 'npx', args: ['some-server', `--api-key=${key}`] }),
  (key: string) => ({ command: 'npx', args: ['some-server', '--header', `Authorization: Bearer ${key}`] }),
];
const added = (entry: object) =>
  withSecretsAsInputs(parseNewServer(JSON.stringify(entry), 'linux') as Addition, 'wiki', []);

test.each(
  PLACES.flatMap((place) => [KEY, `fc-${KEY}`, `napi_${KEY}`].map((key) => ({ place, key, entry: place(key) }))),
)('the key in $entry becomes an input with that answer', ({ place, key, entry }) => {
  const { addition, answers } = added(entry);
  expect(addition.server).toMatchObject(place('${input:wiki-secret}'));
  expect(answers).toEqual({ '${input:wiki-secret}': key });
  expect(maskedCommandLine(Object.values(entry).flat())).not.toContain(KEY);
});

test.each(PLACES.flatMap((place) => ['<API_KEY>', '{API_KEY}', 'YOUR_API_KEY', 'fc-YOUR-API-KEY'].map(place)))(
  'the placeholder in %j is asked for, and never sent',
  (entry) => {
    const { addition, answers } = added(entry);
    expect([addition.inputs.length, answers]).toEqual([1, {}]);
    expect(JSON.stringify(addition.server)).not.toMatch(/API.KEY/);
  },
);

test.each([
  { url: 'https://mcp.test/v2/workspaces/engineering-handbook/mcp?readonly=true' },
  { command: 'npx', args: ['-y', '@scope/server-filesystem@2026.8.31', '/home/ada/notes', '--project-id', KEY] },
  { command: 'docker', args: ['run', '-e', 'GITHUB_TOKEN', '-e', 'SORT_KEY=created', `image@sha256:${KEY}`] },
  { command: 'node', args: ['${workspaceFolder}/server.js', '--token', '${env:TOKEN}', '--key-file', 'key.pem'] },
])('%j is written as it is', (entry) => {
  const { server, inputs } = added(entry).addition;
  expect([server, inputs]).toEqual([{ type: server.type, ...entry }, []]);
});

const typed = (line: string) => withSecretsAsInputs(parseNewServer(line, 'linux') as Addition, 'db', []);

test.each([
  ['db-mcp -uroot -pS3cret!x', 'S3cret!x'],
  ['db-mcp -p hunter22', 'hunter22'],
  ["db-mcp ada 'Wq7!rTz92'", 'Wq7!rTz92'],
  ['db-mcp --key mysecretkey', 'mysecretkey'],
  ['db-mcp --key=marmalade', 'marmalade'],
  ['PGPASSWORD=admin db-mcp', 'admin'],
  ['docker run -e POSTGRES_PASSWORD=postgres db', 'postgres'],
  ['AUTH_HEADER="Bearer abc" db-mcp', 'abc'],
  ['https://db.test/mcp?key=abc&mode=fast', 'abc'],
  ['https://db.test/s/Vb8Jf3Kq9ZxT2mV7bN4cW1yH%3D%3D/mcp', 'Vb8Jf3Kq9ZxT2mV7bN4cW1yH%3D%3D'],
])('in doubt, a value of %s becomes an input', (line, secret) => {
  const { addition, answers } = typed(line);
  expect(Object.values(answers)).toEqual([secret]);
  expect(JSON.stringify(addition.server)).not.toContain(secret);
});

test.each([
  'docker run -p 8080:80 -p9090 db',
  'npx -p @scope/db-mcp@1.2 db -port=5432 -pretty',
  'USE_PASSWORD=true db-mcp --auth basic --key ./db.pem',
])('%s has no input', (line) => {
  expect(typed(line).addition.inputs).toEqual([]);
});

test.each([
  'AUTH_HEADER="Bearer YOUR_API_KEY" db-mcp',
  'db-mcp --auth "Bearer YOUR_GITHUB_PAT"',
  '{"url": "https://db.test", "headers": {"Authorization": "Bearer YOUR_API_KEY"}}',
  '{"url": "https://db.test", "headers": {"Authorization": "Bearer <your key>"}}',
  'claude mcp add -t http db https://db.test -H "Authorization: Bearer API_KEY"',
])('the mark in %s is asked for, and its scheme stays', (line) => {
  const { addition, answers } = typed(line);
  expect(answers).toEqual({});
  expect(JSON.stringify(addition.server)).toMatch(/"Bearer \$\{input:[\w-]+\}"/);
});
