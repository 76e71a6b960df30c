// Prints each likely secret in the files under the given folders, for a person or a model to label.
// node scripts/secret-alarms.mjs [--only PATTERN] FOLDER...: the pattern is a regular expression for the files' paths.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { buildSync } from 'esbuild';

const { values, positionals } = parseArgs({ allowPositionals: true, options: { only: { type: 'string' } } });
const outfile = join(import.meta.dirname, '../node_modules/.cache/secret-scan.cjs');
const contents = `export { findSecrets } from './secrets/find-secrets'; export { textTypeOfName } from './content/media-type';`;
const stdin = { contents, resolveDir: join(import.meta.dirname, '../src') };
buildSync({ stdin, outfile, bundle: true, platform: 'node', mainFields: ['module', 'main'] });
const { findSecrets, textTypeOfName } = createRequire(import.meta.url)(outfile);

for (const folder of positionals) {
  const texts = new Set();
  const totals = { folder, files: 0, filesWithAlarms: 0, alarms: 0 };
  for (const name of readdirSync(folder, { recursive: true })) {
    const path = join(folder, name);
    if (!new RegExp(values.only ?? '').test(name) || !statSync(path, { throwIfNoEntry: false })?.isFile()) continue;
    const text = readFileSync(path, 'utf8');
    if (texts.has(text) || text.includes('\0')) continue;
    texts.add(text);
    const secrets = await findSecrets(text, { paths: [name], language: textTypeOfName(basename(name))?.language });
    for (const { start, end } of secrets) {
      const shown = `${text.slice(Math.max(0, start - 40), start)}«${text.slice(start, end).slice(0, 50)}»`;
      console.log(`${name}\t${JSON.stringify(shown)}`);
    }
    totals.files++;
    totals.filesWithAlarms += Math.min(secrets.length, 1);
    totals.alarms += secrets.length;
  }
  console.log(JSON.stringify(totals));
}
