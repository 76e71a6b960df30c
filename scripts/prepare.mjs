// npm runs this before it packs the project or installs it from a git URL. It builds the command line.
import path from 'node:path';
import { main } from './lib/processes.mjs';
import { build, root } from './lib/project.mjs';

// It also runs after `npm ci` in a checkout, which needs no build.
const { npm_command: command, INIT_CWD: startedIn = '' } = process.env;
const isCheckout = command === 'ci' && path.resolve(startedIn) === root;

await main(async () => {
  if (isCheckout) return;
  await build(root, '--notices=dist/ThirdPartyNotices.txt', 'cli', 'mcp', 'worker', 'index', 'readers');
});
