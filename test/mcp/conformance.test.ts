import { execFile, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { FOR_NODE } from './connecting';

function required(revision: string): string[] {
  const file = createRequire(import.meta.url).resolve(
    `@modelcontextprotocol/conformance/requirements/${revision}.yaml`,
  );
  const list = /^client:\n((?: {2}- .*\n)+)/m.exec(readFileSync(file, 'utf8'))?.[1] ?? '';
  return list.match(/(?<=- ).*/g) ?? [];
}

const CURRENT = required('2026-07-28');
const SCENARIOS = [
  ...CURRENT.map((scenario) => [scenario, '2026-07-28']),
  ['initialize', '2025-11-25'],
  ['auth/metadata-default', '2025-11-25'],
  ['auth/2025-03-26-oauth-metadata-backcompat', '2025-03-26'],
  ['auth/2025-03-26-oauth-endpoint-fallback', '2025-03-26'],
];

// The scenarios listen on every interface, so they get a network of their own where the system can give one.
const ISOLATE = ['-rn', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
const isolation = spawnSync('unshare', [...ISOLATE, 'true']).status === 0 ? ['unshare', ...ISOLATE] : [];

const folder = mkdtempSync(join(tmpdir(), 'conformance-'));
afterAll(() => rmSync(folder, { recursive: true }));
beforeAll(async () => {
  const entryPoints = [join(import.meta.dirname, 'conformance/driver.ts')];
  await build({ entryPoints, outfile: join(folder, 'driver.cjs'), ...FOR_NODE });
});

test('every required scenario is run', () => {
  expect(CURRENT).toHaveLength(32);
});

test.each(SCENARIOS)('%s on %s', async (scenario, revision) => {
  const [command = '', ...args] = [
    ...isolation,
    process.execPath,
    join(import.meta.dirname, 'conformance/runner.mjs'),
    ...['client', '--command', 'node driver.cjs', '--scenario', scenario, '--spec-version', revision],
  ];
  const report = await new Promise<string>((resolve) => {
    execFile(command, args, { cwd: folder }, (_, stdout, stderr) => resolve(stdout + stderr));
  });
  expect(report).toContain('OVERALL: PASSED');
});
