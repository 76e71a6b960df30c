import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { pageText } from '../../test/bench/prose.mjs';
import { ensureRealServers } from './real-servers.mjs';

const FILES_A_FOLDER = 20;
/** A running server lists so fast that a ratio would show mostly fixed costs, so these have a limit in time. */
const RUNNING_MS = { files: 300, tables: 150 };

/** Each folder has ten folders in it, until all files have a place. */
export function writeFiles(root, count, textOf) {
  for (let file = 0; file < count; file++) {
    const number = Math.floor(file / FILES_A_FOLDER);
    const folder = path.join(root, ...Array.from(number > 0 ? String(number) : '', (digit) => `part-${digit}`));
    if (file % FILES_A_FOLDER === 0) fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path.join(folder, `page-${file}.md`), textOf(file));
  }
}

function writeTables(name, count, programs) {
  const table = (_, index) => `create table orders_${index} (id integer primary key, total real check (total > 0));`;
  const script = `new (require('node:sqlite').DatabaseSync)(process.argv[1]).exec(require('fs').readFileSync(0, 'utf8'))`;
  const input = `begin; ${Array.from({ length: count }, table).join('')} commit`;
  execFileSync(path.join(programs, 'node'), ['--no-warnings', '-e', script, `${name}.db`], { input });
  const source = `[[sources]]\nid = "shop"\ndsn = "sqlite://${name}.db"\n`;
  fs.writeFileSync(`${name}.toml`, `${source}[[tools]]\nname = "execute_sql"\nsource = "shop"\nreadonly = true\n`);
}

/** Real folder and database servers, through their adapters. */
export async function benchmarkTools(measure, report) {
  const real = await ensureRealServers();
  const data = fs.mkdtempSync(path.join(tmpdir(), 'bench-tools-'));
  process.once('exit', () => fs.rmSync(data, { recursive: true, force: true }));
  process.env.BENCH_TOOLS = JSON.stringify({ ...real, data });
  const compare = (what, ours, other, unit, most) =>
    report(what, ours / other, '×', most, `${ours.toFixed(1)} ${unit} against ${other.toFixed(1)} ${unit}`);
  const jobs = [
    ['List 10,000 files', 'files', 10_000, 1.5, (size) => writeFiles(`${data}/files-${size}`, size, () => '')],
    ['List 1,000 tables', 'tables', 1000, 1.5, (size) => writeTables(`${data}/tables-${size}`, size, real.programs)],
    [
      'First question over 2,000 files',
      'folder-question',
      2000,
      3,
      (size) => writeFiles(`${data}/pages-${size}`, size, pageText),
    ],
  ];
  for (const [title, job, size, most, write] of jobs) {
    // One search reads at most 10,000 resources, so a question is compared with a tenth of its size.
    const [small, large] = job === 'folder-question' ? [size / 10, size] : [size, 10 * size];
    write(small);
    write(large);
    const [bare, few, many] = measure(['bare', job, size], ['ours', job, small], ['ours', job, large]);
    const ours = size === small ? few : many;
    console.log(`\n${title}`);
    if (job in RUNNING_MS) {
      const [bareCold, oursCold] = measure(['bare', job, size, 'cold'], ['ours', job, size, 'cold']);
      compare('time from cold against a bare client', oursCold.main.ms, bareCold.main.ms, 'ms', most);
      report('time on a running server', ours.main.ms, ' ms', RUNNING_MS[job], `against ${bare.main.ms.toFixed(1)} ms`);
    } else compare('time against a bare client', ours.main.ms, bare.main.ms, 'ms', most);
    // All tables come in one answer, so none comes early.
    if (job === 'files') {
      report('first rows', ours.first.ms, ' ms', 50);
      compare('first rows of ten times the size, against that whole list', many.first.ms, many.main.ms, 'ms', 0.1);
    }
    compare('ten times the size, time', many.main.ms, few.main.ms, 'ms', 12);
    const memory = job === 'folder-question' ? 'extraMb' : 'heldMb';
    compare('ten times the size, memory', many.main[memory], few.main[memory], 'MB', 12);
    report('longest stall', Math.max(few.main.stallMs, many.main.stallMs), ' ms', 50);
  }
}
