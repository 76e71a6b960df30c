// npm test [-- PATH...] [-t NAME] [--vscode 1.99|1.114|1.139] [--code-server]: installs what the tests need, and runs them.
import { parseArgs } from 'node:util';
import { EDITOR_OPTIONS } from './lib/editor.mjs';
import { main } from './lib/processes.mjs';
import { ensureBrowser } from './lib/system.mjs';
import { summarize, testInEditor, testOutsideEditor } from './lib/vitest.mjs';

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

  summarize(runs);
});
