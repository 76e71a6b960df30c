// npm test [-- PATH...] [-t NAME] [--vscode 1.114|1.139] [--code-server]: installs what the tests need, and runs them.
import { parseArgs } from 'node:util';
import { EDITOR_OPTIONS } from './lib/editor.mjs';
import { main } from './lib/processes.mjs';
import { ensureBrowser } from './lib/system.mjs';
import { testInEditor, testOutsideEditor } from './lib/vitest.mjs';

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

  // By now, the failures of the first run are far up in the log, or cut off from it.
  for (const failure of runs.flatMap(({ failures }) => failures)) console.log(`${failure}\n`);
  const total = (outcome) => runs.reduce((sum, counts) => sum + counts[outcome], 0);
  const skipped = total('skipped') > 0 ? `, ${total('skipped')} skipped` : '';
  console.log(`${total('passed')} passed, ${total('failed')} failed${skipped}`);
  if (total('failed') > 0) process.exitCode = 1;
});
