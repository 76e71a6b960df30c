// npm run package [-- --out FILE]: writes the extension's .vsix, by default at the project's root.
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { main } from './lib/processes.mjs';
import { manifest, root } from './lib/project.mjs';
import { writeVsix } from './lib/vsix.mjs';

await main(async () => {
  const { out } = parseArgs({ options: { out: { type: 'string' } } }).values;
  if (out) return writeVsix(path.resolve(out));

  const earlier = fs.readdirSync(root).filter((name) => name.startsWith(manifest.name) && name.endsWith('.vsix'));
  for (const name of earlier) fs.rmSync(path.join(root, name));
  await writeVsix(path.join(root, `${manifest.name}-${manifest.version}.vsix`));
});
