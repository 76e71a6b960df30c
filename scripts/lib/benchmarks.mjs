import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { cpus } from 'node:os';
import path from 'node:path';
import * as esbuild from 'esbuild';
import { writePages } from '../../test/bench/pages-file.mjs';
import { pageText } from '../../test/bench/prose.mjs';
import { provideNode24 } from './code-server.mjs';
import { build, downloads, root } from './project.mjs';
import { benchmarkTools } from './tool-benchmarks.mjs';
import { benchmarkWorkspace } from './workspace-benchmarks.mjs';

const RUNS = Number(process.env.BENCH_RUNS ?? 7);
const JOBS = [
  { job: 'list', size: 100_000, title: 'List 100,000 entries' },
  { job: 'list', size: 100_000, variant: ['annotated'], title: 'List 100,000 entries with annotations' },
  { job: 'read', size: 50e6, title: 'Read 50 MB' },
];
const CHORES = [
  {
    job: 'changed-set',
    size: 50,
    variant: ['changing'],
    title: 'A changed set of 50, with a full history',
    steps: { main: 'attach it, and mark the history' },
  },
  {
    job: 'changed-set',
    size: 500,
    variant: ['changing'],
    title: 'The same with 500',
    steps: { main: 'attach it, and mark the history' },
  },
  { job: 'add-to-set', size: 200, title: 'A set of 200 items', steps: { main: 'add them', removed: 'remove them' } },
  { job: 'stop', size: 50, title: '50 servers', steps: { main: 'stop them' } },
  {
    job: 'descriptions',
    size: 10_000,
    variant: ['described'],
    title: '10,000 descriptions of 2,000 characters',
    steps: { listed: 'list them', main: 'remember them', recalled: 'recall them' },
  },
];
const PAGES = 2000;
const QUESTIONS = 50;
const script = path.join(root, 'node_modules/.cache/bench.cjs');
/** The jobs run on the Node of VS Code 1.139, whichever runs this script. */
const runtime = path.join(downloads, 'node-24');
const node = process.versions.node.startsWith('24.') ? process.execPath : path.join(runtime, 'bin/node');
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The medians of each case's steps. The cases take turns, so that a busy moment hits them alike. */
function measure(...cases) {
  const once = (args) => JSON.parse(execFileSync(node, ['--expose-gc', script, ...args.map(String)], { cwd: root }));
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

function benchmarkListsAndReads() {
  for (const { job, size, variant = [], title } of JOBS) {
    const [{ main: bare }, { main, ...later }, { main: tenth }] = measure(
      ['bare', job, size, ...variant],
      ['ours', job, size, ...variant],
      ['ours', job, size / 10, ...variant],
    );
    const against = (other, key, unit) => `${Math.round(main[key])} ${unit} against ${Math.round(other[key])} ${unit}`;
    console.log(`\n${title}`);
    report('time against a bare client', main.ms / bare.ms, '×', job === 'list' ? 2.5 : 2, against(bare, 'ms', 'ms'));
    report('time against a tenth of the size', main.ms / tenth.ms, '×', 12, against(tenth, 'ms', 'ms'));
    report('memory held against a tenth', main.heldMb / tenth.heldMb, '×', 12, against(tenth, 'heldMb', 'MB'));
    if (job === 'read')
      report(
        'extra peak memory against the body',
        (main.extraMb * 1e6) / size,
        '×',
        4,
        `${Math.round(main.extraMb)} MB`,
      );
    report('longest stall', main.stallMs, ' ms', 50);
    for (const [step, { stallMs, ms }] of Object.entries(later))
      report(`${step}, longest stall`, stallMs, ' ms', 50, `${Math.round(ms)} ms in all`);
  }
}

function benchmarkSearch() {
  writePages(Array.from({ length: PAGES }, (_, page) => pageText(page)));
  const both = (...variant) =>
    measure(['bare', 'passages', PAGES, ...variant], ['ours', 'passages', PAGES, ...variant]);
  const [plain, ranked, tenth, { main: index }, { main: smallIndex }, remembered] = measure(
    ['bare', 'passages', PAGES, 'pages'],
    ['ours', 'passages', PAGES, 'pages'],
    ['ours', 'passages', PAGES / 10, 'pages'],
    ['ours', 'index', PAGES],
    ['ours', 'index', PAGES / 10],
    ['ours', 'remembered', 100_000],
  );
  const [latin, chinese] = measure(['ours', 'indexing', PAGES], ['ours', 'indexing', PAGES, 'chinese']);
  const firstQuestions = {
    'from cold, server on the official SDK': [...both('sdk', 'cold'), 3],
    'from cold, ready replies': [...both('pages', 'cold'), 3],
    'running server on the official SDK': [...both('sdk'), 3],
    'running server, ready replies': [plain, ranked, 4],
  };
  const compare = (what, ours, other, unit, most) =>
    report(what, ours / other, '×', most, `${ours.toFixed(1)} ${unit} against ${other.toFixed(1)} ${unit}`);

  console.log('\nPassages in 2,000 pages of 8 KB');
  for (const [title, [bare, ours, most]] of Object.entries(firstQuestions))
    compare(`first question against a bare client (${title})`, ours.main.ms, bare.main.ms, 'ms', most);
  compare('a later question against plain BM25', ranked.later.ms / QUESTIONS, plain.later.ms / QUESTIONS, 'ms', 1);
  compare('first question against a tenth of the pages', ranked.main.ms, tenth.main.ms, 'ms', 12);
  compare('peak memory against a tenth of the pages', ranked.main.extraMb, tenth.main.extraMb, 'MB', 12);
  compare('indexing Chinese against as many bytes of Latin letters', chinese.main.ms, latin.main.ms, 'ms', 2);
  compare('the index against that of a tenth', index.heldMb, smallIndex.heldMb, 'MB', 12);
  compare('the index against the text', index.heldMb, index.textMb, 'MB', 4);
  compare('the index against what it counts towards its limit', index.heldMb, index.countedMb, 'MB', 1);
  report('longest stall', Math.max(ranked.main.stallMs, ranked.later.stallMs), ' ms', 50);

  console.log('\nFind the last of 100,000 names after a reload');
  compare('time against starting the server', remembered.main.ms, remembered.cold.ms, 'ms', 0.33);
  report('longest stall', remembered.main.stallMs, ' ms', 50);
  report(
    'writing the list, longest stall',
    remembered.written.stallMs,
    ' ms',
    50,
    `${Math.round(remembered.written.ms)} ms in all`,
  );
}

function benchmarkChores() {
  for (const { job, size, variant = [], title, steps } of CHORES) {
    const [usual, tenth] = measure(['ours', job, size, ...variant], ['ours', job, size / 10, ...variant]);
    console.log(`\n${title}`);
    for (const [step, name] of Object.entries(steps)) {
      const times = `${Math.round(usual[step].ms)} ms in all, and ${Math.round(tenth[step].ms)} ms for a tenth`;
      report(`${name}, longest stall`, usual[step].stallMs, ' ms', 100, times);
    }
  }
}

/** Ten times the input takes ten times as long where the work is linear, and a hundred times where it is quadratic. */
function benchmarkGrowth() {
  const [usual, tenth] = measure(['ours', 'growth', 500_000], ['ours', 'growth', 50_000]);
  console.log('\nAwkward inputs of 500,000 characters, against a tenth');
  for (const [step, { ms }] of Object.entries(usual)) {
    // Shorter times are mostly noise.
    report(step, ms / Math.max(tenth[step].ms, 5), '×', 30, `${Math.round(ms)} ms`);
  }
}

/** `only` may be `lists`, `search`, `workspace`, `tools`, `chores` or `growth`. */
export async function benchmarkWithoutEditor(only) {
  if (!fs.existsSync(node)) await provideNode24(runtime);
  await build(root);
  await esbuild.build({
    entryPoints: [path.join(root, 'test/bench/run.ts')],
    outfile: script,
    bundle: true,
    target: 'node20',
    platform: 'node',
    mainFields: ['module', 'main'],
    // Only the process for documents loads them.
    external: ['./readers/*'],
  });
  console.log(`Node 24, ${cpus().length} × ${cpus()[0].model}, medians of ${RUNS} runs`);

  const wants = (part) => only === undefined || only === part;
  if (wants('lists')) benchmarkListsAndReads();
  if (wants('search')) benchmarkSearch();
  if (wants('workspace')) benchmarkWorkspace(measure, report);
  if (wants('chores')) benchmarkChores();
  if (wants('growth')) benchmarkGrowth();
  if (wants('tools')) await benchmarkTools(measure, report);
}
