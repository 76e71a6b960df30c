import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { chromium, type Browser } from 'playwright-core';
import { afterAll, beforeAll, test as base, expect } from 'vitest';
import { realJobs } from '../../../support/jobs';
import { Preview } from './preview';

const PROJECT = path.resolve(import.meta.dirname, '../../../..');
const PATIENCE_MS = 20_000;

function chromiumPath(): string {
  const onPath = (process.env.PATH ?? '').split(path.delimiter).map((folder) => path.join(folder, 'chromium'));
  return process.env.CHROMIUM_PATH ?? onPath.find((file) => fs.existsSync(file)) ?? chromium.executablePath();
}

export const runJob = realJobs();
let extensionPath: string;
let browser: Browser;

// Each test file builds a page of its own, since files run side by side.
beforeAll(async () => {
  extensionPath = fs.mkdtempSync(path.join(tmpdir(), 'preview-'));
  for (const folder of ['src', 'media', 'node_modules']) {
    fs.symlinkSync(path.join(PROJECT, folder), path.join(extensionPath, folder), 'junction');
  }
  execFileSync(process.execPath, [path.join(PROJECT, 'esbuild.mjs'), '--production', 'page', 'viewers'], {
    cwd: extensionPath,
  });
  browser = await chromium.launch({ executablePath: chromiumPath(), ignoreDefaultArgs: ['--hide-scrollbars'] });
});

afterAll(async () => {
  await browser?.close();
  fs.rmSync(extensionPath, { recursive: true });
});

/** Every test also fails if the page throws, or asks the network for anything. */
export const test = base.extend<{ preview: Preview }>({
  // eslint-disable-next-line no-empty-pattern
  async preview({}, use) {
    const page = await browser.newPage({ viewport: { width: 900, height: 600 } });
    page.setDefaultTimeout(PATIENCE_MS);
    const preview = new Preview(page, extensionPath, runJob);
    await preview.start();
    await use(preview);
    preview.host.dispose();
    await page.close();
    expect(preview.faults).toEqual([]);
  },
});
