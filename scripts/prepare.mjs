// npm runs this before it packs the project or installs it from a git URL. It builds the command line.
import fs from 'node:fs';
import path from 'node:path';
import { thirdPartyNotices } from './lib/notices.mjs';
import { main } from './lib/processes.mjs';
import { build, root } from './lib/project.mjs';

// It also runs after `npm ci` in a checkout, which needs no build.
const { npm_command: command, INIT_CWD: startedIn = '' } = process.env;
const isCheckout = command === 'ci' && path.resolve(startedIn) === root;

await main(async () => {
  if (isCheckout) return;
  const dist = path.join(root, 'dist');
  await build(root, 'cli', 'mcp', 'worker', 'readers');
  fs.writeFileSync(path.join(dist, 'ThirdPartyNotices.txt'), thirdPartyNotices(dist));
});
