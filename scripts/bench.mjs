// npm run bench: measures listing and reading in core and mcp against their targets. Run it on a quiet machine.
import { execFileSync } from 'node:child_process';
import { cpus } from 'node:os';
import path from 'node:path';
import * as esbuild from 'esbuild';
import { build, root } from './lib/project.mjs';

const RUNS = 7;
const JOBS = [
  { job: 'list', size: 100_000, title: 'List 100,000 entries' },
  { job: 'list', size: 100_000, variant: ['annotated'], title: 'List 100,000 entries with annotations' },
  { job: 'read', size: 50e6, title: 'Read 50 MB' },
];
const script = path.join(root, 'node_modules/.cache/bench.cjs');
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The medians of each case's steps. The cases take turns, so that a busy moment hits them alike. */
function measure(...cases) {
  const once = (args) => JSON.parse(execFileSync(process.execPath, [script, ...args.map(String)], { cwd: root }));
  const rounds = Array.from({ length: RUNS }, () => cases.map(once));
  const medians = (runs) =>
    Object.fromEntries(Object.keys(runs[0]).map((key) => [key, median(runs.map((run) => run[key]))]));
  return cases.map((_, at) =>
    Object.fromEntries(
      Object.keys(rounds[0][at]).map((step) => [step, medians(rounds.map((round) => round[at][step]))]),
    ),
  );
}

function report(what, value, unit, most, detail = '') {
  if (value > most) process.exitCode = 1;
  console.log(
    `${value > most ? 'MISSED' : 'ok    '} ${what}: ${value.toFixed(1)}${unit} (at most ${most}${unit}) ${detail}`,
  );
}

await build(root);
await esbuild.build({
  entryPoints: [path.join(root, 'test/bench/run.ts')],
  outfile: script,
  bundle: true,
  target: 'node20',
  platform: 'node',
});
console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}, medians of ${RUNS} runs`);

for (const { job, size, variant = [], title } of JOBS) {
  const [{ main: bare }, { main, ...later }, { main: tenth }] = measure(
    ['bare', job, size, ...variant],
    ['ours', job, size, ...variant],
    ['ours', job, size / 10, ...variant],
  );
  const against = (other, key, unit) => `${Math.round(main[key])} ${unit} against ${Math.round(other[key])} ${unit}`;
  console.log(`\n${title}`);
  report('time against a bare client', main.ms / bare.ms, '×', 2, against(bare, 'ms', 'ms'));
  report('time against a tenth of the size', main.ms / tenth.ms, '×', 12, against(tenth, 'ms', 'ms'));
  report('memory against a tenth of the size', main.extraMb / tenth.extraMb, '×', 12, against(tenth, 'extraMb', 'MB'));
  if (job === 'read') report('extra peak memory against the body', (main.extraMb * 1e6) / size, '×', 4);
  report('longest stall', main.stallMs, ' ms', 50);
  for (const [step, { stallMs, ms }] of Object.entries(later))
    report(`${step}, longest stall`, stallMs, ' ms', 50, `${Math.round(ms)} ms in all`);
}
