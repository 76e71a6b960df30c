import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { ensureEditor } from './editor.mjs';
import { run } from './processes.mjs';
import { build, packageQuietly, root } from './project.mjs';
import { loopbackOnly } from './system.mjs';
import { ensureTerminalAgents } from './terminal-agent.mjs';
import { onDriveZ, spawnOnWindows } from './wine.mjs';

const VITEST = path.join(root, 'node_modules/vitest/vitest.mjs');
const scratch = fs.mkdtempSync(path.join(tmpdir(), 'mcprb-test-'));
process.once('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));

/** Each failed test of a report, with the start of its error. */
function failuresIn(files) {
  return files.flatMap(({ name, message, assertionResults }) => {
    const file = path.relative(root, name);
    const failed = assertionResults.filter(({ status }) => status === 'failed');
    const errors = failed.map(({ fullName, failureMessages }) => `${fullName}\n${failureMessages[0]}`);
    return [message, ...errors].filter(Boolean).map((error) => `FAIL ${file}: ${error.slice(0, 1000)}`);
  });
}

const newReport = () => path.join(fs.mkdtempSync(path.join(scratch, 'run-')), 'report.json');
const reportingTo = (report) => ['--reporter=default', '--reporter=json', `--outputFile.json=${report}`];

function outcomeIn(report, succeeded) {
  const counts = fs.existsSync(report) ? JSON.parse(fs.readFileSync(report, 'utf8')) : {};
  const { numPassedTests = 0, numFailedTests = 0, numPendingTests = 0, testResults = [] } = counts;
  const failed = Math.max(numFailedTests, succeeded ? 0 : 1);
  return { passed: numPassedTests, failed, skipped: numPendingTests, failures: failuresIn(testResults) };
}

/** Runs vitest and returns its counts and failures. A run that fails outside any test counts as one failure. */
async function vitest(args, { env, wrapper = [] } = {}) {
  const report = newReport();
  const [command, ...words] = [...wrapper, process.execPath, VITEST, 'run', ...reportingTo(report), ...args];
  const succeeded = await run(command, words, { cwd: root, env: { ...process.env, ...env } }).then(
    () => true,
    () => false,
  );
  return outcomeIn(report, succeeded);
}

/** As `vitest`, on Windows' own Node. `windows` are the variables of `startWindows`. */
export async function testUnderWine(args, windows) {
  const report = newReport();
  const log = `${report}.log`;
  const words = [onDriveZ(VITEST), 'run', ...reportingTo(onDriveZ(report)), ...args];
  const [code] = await spawnOnWindows(words, windows, log).ended;
  console.log(fs.readFileSync(log, 'utf8'));
  return outcomeIn(report, code === 0);
}

/** Ends a script with the failures of its runs, which by now are far up in the log, and with their totals. */
export function summarize(runs) {
  for (const failure of runs.flatMap(({ failures }) => failures)) console.log(`${failure}\n`);
  const total = (outcome) => runs.reduce((sum, counts) => sum + counts[outcome], 0);
  const skipped = total('skipped') > 0 ? `, ${total('skipped')} skipped` : '';
  console.log(`${total('passed')} passed, ${total('failed')} failed${skipped}`);
  if (total('failed') > 0) process.exitCode = 1;
}

export async function testOutsideEditor(args) {
  await build(root);
  // The conformance test isolates its scenarios itself, with the programs that this installs.
  await loopbackOnly();
  return vitest(args);
}

export async function testInEditor(args, options, config = 'test/editor/vitest.config.mjs') {
  const editor = await ensureEditor(options);
  const agentPrograms = await ensureTerminalAgents();
  const vsix = path.join(scratch, 'extension.vsix');
  await packageQuietly(vsix);
  // Copilot Chat tries the internet as soon as it is switched on.
  const wrapper = editor.inBrowser ? await loopbackOnly() : [];
  const where = `VS Code ${editor.version}${editor.inBrowser ? ' (code-server)' : ''}`;
  console.log(`Testing in ${where}, ${wrapper.length > 0 ? 'cut off from' : 'with access to'} the network.`);
  const env = { TEST_EDITOR: JSON.stringify({ ...editor, vsix, agentPrograms }) };
  return vitest([`--config=${config}`, ...args], { env, wrapper });
}
