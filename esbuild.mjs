// node esbuild.mjs [--watch] [--production] [--notices FILE] [BUNDLE...]: builds the named bundles, or all of them, into dist/.
import { cpSync, readdirSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import * as esbuild from 'esbuild';
import { thirdPartyNotices } from './scripts/lib/notices.mjs';

const { values: flags, positionals: only } = parseArgs({
  allowPositionals: true,
  options: { watch: { type: 'boolean' }, production: { type: 'boolean' }, notices: { type: 'string' } },
});

const common = {
  bundle: true,
  minify: flags.production,
  sourcemap: !flags.production,
  metafile: true,
  logLevel: 'warning',
};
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

/** Keeps each document library out of every other bundle. */
const lazyReaders = {
  name: 'lazy-readers',
  setup(build) {
    build.onResolve({ filter: /^\.\/readers\// }, ({ path }) => ({
      path: `${path.replace('/readers', '')}.js`,
      external: true,
    }));
  },
};

/** Libraries look for `navigator` to tell a browser, and the extension host logs an error at each look. */
const inHost = { ...node, define: { navigator: 'undefined' } };

const browser = { ...common, target: 'chrome132', outdir: 'dist/webview' };

/** What pdf.js fetches for the documents that need it. No PDF names the UTF-8 and UTF-32 character maps. */
const PDF_ASSETS = {
  cmaps: /^(?!.*UTF(?:8|32))/,
  standard_fonts: /Symbol|Dingbats|FOXIT/,
  wasm: /^(?:jbig2|openjpeg)\.wasm|JBIG2|OPENJPEG/,
};

const pdfAssets = {
  name: 'pdf-assets',
  setup(build) {
    build.onEnd(() => {
      for (const [folder, wanted] of Object.entries(PDF_ASSETS)) {
        const from = `node_modules/pdfjs-dist/${folder}`;
        for (const name of readdirSync(from).filter((file) => wanted.test(file))) {
          cpSync(`${from}/${name}`, `dist/webview/${folder}/${name}`);
        }
      }
    });
  },
};

const bundles = {
  extension: {
    ...inHost,
    entryPoints: ['src/extension.ts'],
    outfile: 'dist/extension.js',
    plugins: [lazyMcp, lazyReaders],
  },
  mcp: { ...inHost, entryPoints: ['src/mcp/index.ts'], outfile: 'dist/mcp.js' },
  worker: { ...node, entryPoints: ['src/worker.ts'], outfile: 'dist/worker.js', plugins: [lazyReaders] },
  index: { ...node, entryPoints: ['src/search/passages/index-thread.ts'], outfile: 'dist/passage-index.js' },
  readers: { ...node, entryPoints: ['src/content/readers/*.ts'], outdir: 'dist' },
  cli: {
    ...node,
    entryPoints: ['src/cli/program.ts'],
    outfile: 'dist/cli.js',
    banner: { js: '#!/usr/bin/env node' },
    plugins: [lazyMcp, lazyReaders],
  },
  sample: { ...node, entryPoints: ['src/sample/serve.ts'], outfile: 'dist/sample.js' },
  page: {
    ...browser,
    entryPoints: {
      page: 'src/preview/webview/main.tsx',
      highlight: 'src/preview/webview/workers/highlight.ts',
      markdown: 'src/preview/webview/workers/markdown-worker.ts',
    },
    loader: { '.svg': 'text' },
  },
  viewers: {
    ...browser,
    format: 'esm',
    entryPoints: {
      'markdown-dom': 'src/preview/webview/lazy/markdown-dom.ts',
      pdf: 'src/preview/webview/lazy/pdf.ts',
      'pdf-worker': 'pdfjs-dist/legacy/build/pdf.worker.mjs',
    },
    plugins: [pdfAssets],
  },
};

const chosen = Object.entries(bundles).filter(([name]) => only.length === 0 || only.includes(name));
const results = await Promise.all(
  chosen.map(async ([, options]) => (flags.watch ? (await esbuild.context(options)).watch() : esbuild.build(options))),
);
if (flags.notices) writeFileSync(flags.notices, thirdPartyNotices(results.map(({ metafile }) => metafile)));
