import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runHeaderHelper } from '../../src/mcp/index';
import { ENDS_TREES, runs } from '../support/processes';

function helper(script: string, timeoutMs = 30_000) {
  const cwd = mkdtempSync(join(tmpdir(), 'helper-'));
  onTestFinished(() => rmSync(cwd, { recursive: true, maxRetries: 20 }));
  writeFileSync(join(cwd, 'helper.cjs'), script);
  const controller = new AbortController();
  // The second command keeps the shell from becoming the first.
  const command = `"${process.execPath}" helper.cjs && echo`;
  return { cwd, controller, output: runHeaderHelper(command, { cwd, signal: controller.signal, timeoutMs }) };
}

test('it gives what the command printed, without its errors', async () => {
  expect(await helper('console.error("noise"); console.log("é")').output).toMatch(/^é\s/);
});

test.each([
  ['console.log("hunter2"); process.exitCode = 3', 30_000, 'failed with code 3'],
  ['console.log("x".repeat(3e6))', 30_000, 'printed too much'],
  ...(ENDS_TREES ? [['setTimeout(() => {}, 60000)', 200, 'did not end within 0.2 seconds'] as const] : []),
])('%s fails, and is not quoted', async (script, timeoutMs, outcome) => {
  await expect(helper(script, timeoutMs).output).rejects.toThrow(
    `The "headersHelper" of this server ${outcome}. Run it in a terminal to see why.`,
  );
});

test.runIf(ENDS_TREES)('a helper that is given up leaves no process behind', async () => {
  const script = 'require("fs").writeFileSync("id", `${process.pid}`); setTimeout(() => {}, 60000)';
  const { cwd, controller, output } = helper(script);
  const id = await vi.waitUntil(() => existsSync(join(cwd, 'id')) && Number(readFileSync(join(cwd, 'id'))), 20_000);
  controller.abort();
  await expect(output).rejects.toMatchObject({ kind: 'cancelled' });
  await vi.waitUntil(() => !runs(id), 20_000);
});
