import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
// @ts-expect-error -- the scripts have no types
import { thirdPartyNotices } from '../../scripts/lib/notices.mjs';

const bundling = (file: string) => [{ outputs: { 'dist/a.js': { inputs: { [file]: { bytesInOutput: 1 } } } } }];

test('a bundled package is named with its licence, and fails the build without one', () => {
  expect(thirdPartyNotices(bundling('node_modules/pdfjs-dist/legacy/build/pdf.mjs'))).toMatch(
    /pdfjs-dist .*\s+Apache License/,
  );

  const root = mkdtempSync(join(tmpdir(), 'notices-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const folder = join(root, 'node_modules/bare');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), '{"name": "bare", "license": "MIT"}');
  expect(() => thirdPartyNotices(bundling(join(folder, 'index.js')))).toThrow(
    'bare is bundled, but has no licence text',
  );
});
