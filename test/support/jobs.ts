import { resolve } from 'node:path';
import { afterAll } from 'vitest';
import { JobRunner } from '../../src/base/job-runner';

/** The built worker, in a real thread, for all tests of a file. */
export function realJobs() {
  const runner = new JobRunner(resolve('dist/worker.js'));
  afterAll(() => runner.dispose());
  return runner.run;
}
