// npm run bench [-- lists | search | workspace | tools | chores | growth | --editor]: measures speed and memory against their targets. Run it on a quiet machine.
import { parseArgs } from 'node:util';
import { benchmarkWithoutEditor } from './lib/benchmarks.mjs';
import { EDITOR_OPTIONS } from './lib/editor.mjs';
import { main } from './lib/processes.mjs';
import { ensureBrowser } from './lib/system.mjs';
import { testInEditor } from './lib/vitest.mjs';

await main(async () => {
  const { values: options, positionals } = parseArgs({
    allowPositionals: true,
    options: { ...EDITOR_OPTIONS, editor: { type: 'boolean' } },
  });
  if (!options.editor) return benchmarkWithoutEditor(positionals[0]);
  process.env.CHROMIUM_PATH = await ensureBrowser();
  const { failed } = await testInEditor([], options, 'test/editor/bench/vitest.config.mjs');
  if (failed > 0) process.exitCode = 1;
});
