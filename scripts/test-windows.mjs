// npm run test:windows [-- PATH...]: runs what differs on Windows on its own Node, under Wine.
import { ensureCodeServer } from './lib/code-server.mjs';
import { main } from './lib/processes.mjs';
import { build, root } from './lib/project.mjs';
import { ensureBrowser } from './lib/system.mjs';
import { summarize, testInEditor, testUnderWine } from './lib/vitest.mjs';
import { ensureWindows, serverFolderOf, startWindows } from './lib/wine.mjs';

const IN_EDITOR = 'test/editor/windows';
/** Processes, paths, stored files and the command line. */
const TESTS = [
  'test/mcp/stdio.test.ts',
  'test/mcp/programs.test.ts',
  'test/mcp/header-helper.test.ts',
  'test/servers/configuration.test.ts',
  'test/base/change-file.test.ts',
  'test/delivery/snapshots.test.ts',
  'test/sets/sets.test.ts',
  'test/stored',
  'test/cli/command-line.test.ts',
  IN_EDITOR,
];

await main(async () => {
  if (process.platform !== 'linux') throw new Error('This needs Linux, for Wine. On Windows itself, run `npm test`.');
  const paths = process.argv.length > 2 ? process.argv.slice(2) : TESTS;
  const outside = paths.filter((file) => !file.startsWith(IN_EDITOR));
  await ensureWindows(serverFolderOf(await ensureCodeServer('1.139')));
  const runs = [];
  if (outside.length > 0) {
    const [windows] = await Promise.all([startWindows(), build(root)]);
    runs.push(await testUnderWine(['--maxWorkers=2', ...outside], windows.env));
    windows.stop();
  }
  if (outside.length < paths.length) {
    process.env.CHROMIUM_PATH = await ensureBrowser();
    runs.push(await testInEditor([], { 'code-server': true }, `${IN_EDITOR}/vitest.config.mjs`));
  }
  summarize(runs);
});
