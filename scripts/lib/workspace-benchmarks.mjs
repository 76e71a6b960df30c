import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { pageText } from '../../test/bench/prose.mjs';
import { writeFiles } from './tool-benchmarks.mjs';

const FILES = 20_000;
const PAGES = 2743;
const LOG_BYTES = 45e6;

/** Each line has an id of its own, as in a real log. */
function logText() {
  let state = 1;
  const next = (below) => (state = (state * 48271) % 2147483647) % below;
  const lines = [];
  for (let bytes = 0; bytes < LOG_BYTES; bytes += lines.at(-1).length) {
    const time = new Date(1.77e12 + lines.length * 173).toISOString();
    const request = `request ${next(2 ** 30).toString(16)} GET /api/orders/${next(90_000)}`;
    lines.push(
      `${time} INFO [${['checkout', 'mailer'][next(2)]}] ${request} status=${[200, 500][next(2)]} took ${next(900)} ms\n`,
    );
  }
  return lines.join('');
}

/** The search by name in the application, and `serve` as an agent uses it. */
export function benchmarkWorkspace(measure, report) {
  const data = fs.mkdtempSync(path.join(tmpdir(), 'bench-workspace-'));
  process.once('exit', () => fs.rmSync(data, { recursive: true, force: true }));
  process.env.BENCH_FILES = data;
  const compare = (what, ours, other, unit, most) =>
    report(what, ours / other, '×', most, `${ours.toFixed(1)} ${unit} against ${other.toFixed(1)} ${unit}`);

  for (const size of [FILES, FILES / 10]) {
    writeFiles(`${data}/files-${size}`, size, () => '');
    fs.writeFileSync(
      `${data}/files-${size}/.gitignore`,
      Array.from({ length: 60 }, (_, at) => `*.x${at}\nout${at}/\n`).join('') + '.gitignore\n',
    );
  }
  const [box, small] = measure(['ours', 'box', FILES], ['ours', 'box', FILES / 10]);
  console.log('\nA workspace of 20,000 files');
  compare('activation against a tenth of the files', box.activation.ms, small.activation.ms, 'ms', 1.5);
  report(
    'the first rows of the search',
    box.main.ms,
    ' ms',
    150,
    `${Math.round(box.main.ms + box.all.ms)} ms for the last file`,
  );
  report('longest stall', Math.max(box.main.stallMs, box.all.stallMs), ' ms', 50);

  writeFiles(`${data}/pages-${PAGES}`, PAGES, pageText);
  const [{ main: bare }, { main: ours }] = measure(['bare', 'served', PAGES], ['ours', 'served', PAGES]);
  console.log('\nAn agent searches 2,743 pages of 8 KB through serve');
  compare('first answer against a bare client', ours.firstMs, bare.firstMs, 'ms', 1.5);
  report('a later answer', ours.laterMs, ' ms', 10, `${bare.laterMs.toFixed(1)} ms for the bare client`);
  report('peak memory', ours.peakMb, ' MB', 300, `${Math.round(bare.peakMb)} MB for the bare client`);

  fs.mkdirSync(`${data}/log`);
  fs.writeFileSync(`${data}/log/app.log`, logText());
  const [{ main: log }] = measure(['ours', 'log', 1]);
  console.log('\nAn agent reads three lines of a 45 MB log twice, and searches it');
  const times = `${[log.firstMs, log.laterMs, log.searchMs].map(Math.round).join(', ')} ms`;
  report('peak memory against the file', (log.peakMb * 1e6) / LOG_BYTES, '×', 8, times);
}
