// node esbuild.mjs [--watch] [--production] [BUNDLE...]: builds the named bundles, or all of them, into dist/.
import { parseArgs } from 'node:util';
import * as esbuild from 'esbuild';

const { values: flags, positionals: only } = parseArgs({
  allowPositionals: true,
  options: { watch: { type: 'boolean' }, production: { type: 'boolean' } },
});

const common = { bundle: true, minify: flags.production, sourcemap: !flags.production, logLevel: 'warning' };
const node = {
  ...common,
  platform: 'node',
  format: 'cjs',
  target: 'node20',
  // The default build of jsonc-parser loads its parts with a require that no bundler can follow.
  mainFields: ['module', 'main'],
  external: ['vscode'],
  supported: { 'dynamic-import': false },
};

/** Keeps the MCP SDK out of the file that activation loads. */
const lazyMcp = {
  name: 'lazy-mcp',
  setup(build) {
    build.onResolve({ filter: /\/mcp\/index$/ }, () => ({ path: './mcp.js', external: true }));
  },
};

const bundles = {
  extension: { ...node, entryPoints: ['src/extension.ts'], outfile: 'dist/extension.js', plugins: [lazyMcp] },
  mcp: { ...node, entryPoints: ['src/mcp/index.ts'], outfile: 'dist/mcp.js' },
  worker: { ...node, entryPoints: ['src/worker/main.ts'], outfile: 'dist/worker.js' },
  sample: { ...node, entryPoints: ['src/sample/main.ts'], outfile: 'dist/sample.js' },
};

const chosen = Object.entries(bundles).filter(([name]) => only.length === 0 || only.includes(name));
await Promise.all(
  chosen.map(async ([, options]) => (flags.watch ? (await esbuild.context(options)).watch() : esbuild.build(options))),
);
