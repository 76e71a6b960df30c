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
