// npm test [-- PATH...] [-t NAME] [--vscode 1.114|1.139] [--code-server]: installs what the tests need, and runs them.
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { EDITOR_OPTIONS, ensureEditor } from './lib/editor.mjs';
import { main, run } from './lib/processes.mjs';
import { build, packageQuietly, root } from './lib/project.mjs';
import { ensureBrowser, loopbackOnly } from './lib/system.mjs';
import { ensureTerminalAgent } from './lib/terminal-agent.mjs';

const VITEST = path.join(root, 'node_modules/vitest/vitest.mjs');
const scratch = fs.mkdtempSync(path.join(tmpdir(), 'mcprb-test-'));
process.once('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));

/** Runs vitest and returns its counts. A run that fails outside any test counts as one failure. */
async function vitest(args, { env, wrapper = [] } = {}) {
  const report = path.join(fs.mkdtempSync(path.join(scratch, 'run-')), 'report.json');
  const reporters = ['--reporter=default', '--reporter=json', `--outputFile.json=${report}`];
  const [command, ...words] = [...wrapper, process.execPath, VITEST, 'run', ...reporters, ...args];
  const leastFailed = await run(command, words, { cwd: root, env: { ...process.env, ...env } }).then(
    () => 0,
    () => 1,
  );
  const counts = fs.existsSync(report) ? JSON.parse(fs.readFileSync(report, 'utf8')) : {};
  const { numPassedTests = 0, numFailedTests = 0, numPendingTests = 0 } = counts;
  return { passed: numPassedTests, failed: Math.max(numFailedTests, leastFailed), skipped: numPendingTests };
}

async function testOutsideEditor(args) {
  await build(root);
  // The conformance test isolates its scenarios itself, with the programs that this installs.
  await loopbackOnly();
  return vitest(args);
}

async function testInEditor(args, options) {
  const editor = await ensureEditor(options);
  const agentPrograms = await ensureTerminalAgent();
  const vsix = path.join(scratch, 'extension.vsix');
  await packageQuietly(vsix);
  // Copilot Chat tries the internet as soon as it is switched on.
  const wrapper = editor.inBrowser ? await loopbackOnly() : [];
  const where = `VS Code ${editor.version}${editor.inBrowser ? ' (code-server)' : ''}`;
  console.log(`Testing in ${where}, ${wrapper.length > 0 ? 'cut off from' : 'with access to'} the network.`);
  const env = { TEST_EDITOR: JSON.stringify({ ...editor, vsix, agentPrograms }) };
  return vitest(['--config=test/editor/vitest.config.mjs', ...args], { env, wrapper });
}

await main(async () => {
  const { values: options, positionals: paths } = parseArgs({
    allowPositionals: true,
    options: { ...EDITOR_OPTIONS, testNamePattern: { type: 'string', short: 't' } },
  });
  const args = [...paths, ...(options.testNamePattern ? ['-t', options.testNamePattern] : [])];
  const inEditor = (file) => /test[\\/]editor/.test(file);
  process.env.CHROMIUM_PATH = await ensureBrowser();

  const runs = [];
  if (paths.length === 0 || !paths.every(inEditor)) runs.push(await testOutsideEditor(args));
  if (paths.length === 0 || paths.some(inEditor)) runs.push(await testInEditor(args, options));

  const total = (outcome) => runs.reduce((sum, counts) => sum + counts[outcome], 0);
  const skipped = total('skipped') > 0 ? `, ${total('skipped')} skipped` : '';
  console.log(`${total('passed')} passed, ${total('failed')} failed${skipped}`);
  if (total('failed') > 0) process.exitCode = 1;
});
