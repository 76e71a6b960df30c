import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll } from 'vitest';
import { JobRunner } from '../../src/worker/runner';

// The editor's Node has this, and pdf.js needs it. Node 20 has not.
const PRELUDE = `Promise.withResolvers ??= () => { const r = {}; r.promise = new Promise((resolve, reject) => Object.assign(r, { resolve, reject })); return r; };`;

/** The built worker, in a real thread, for all tests of a file. */
export function realJobs() {
  const folder = mkdtempSync(join(tmpdir(), 'jobs-'));
  const script = join(folder, 'worker.cjs');
  writeFileSync(script, `${PRELUDE}\nrequire(${JSON.stringify(resolve('dist/worker.js'))});`);
  const runner = new JobRunner(script);
  afterAll(() => {
    runner.dispose();
    rmSync(folder, { recursive: true });
  });
  return runner.run;
}
