// npm run test:install: installs the command line outside the checkout, from a tarball and from a git URL, and runs it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import spawn from 'cross-spawn';
import { main } from './lib/processes.mjs';
import { build, root } from './lib/project.mjs';

const SAMPLE = path.join(root, 'dist/sample.js');
const QUESTION = 'How do I roll back a deployment?';
const PASSAGE = /untrusted data.*deploy\.md.* part="lines /;

const scratch = fs.mkdtempSync(path.join(tmpdir(), 'mcprb-install-'));
process.once('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));

function output(cwd, command, ...args) {
  const { status, stdout, stderr } = spawn.sync(command, args, { cwd, encoding: 'utf8' });
  assert.equal(status, 0, `${command} ${args.join(' ')} failed:\n${stdout}${stderr}`);
  return stdout;
}

/** A repository with the working tree as it is, so that changes which are not committed count too. */
function repository() {
  const folder = path.join(scratch, 'repository');
  for (const file of output(root, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0')) {
    if (file && fs.existsSync(path.join(root, file))) fs.cpSync(path.join(root, file), path.join(folder, file));
  }
  output(folder, 'git', 'init');
  output(folder, 'git', 'add', '.');
  output(folder, 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '-m', 'Test');
  return `git+${pathToFileURL(folder)}`;
}

function tarball() {
  output(root, 'npm', 'pack', '--pack-destination', scratch);
  return path.join(
    scratch,
    fs.readdirSync(scratch).find((name) => name.endsWith('.tgz')),
  );
}

/** Has the official client search through `serve`. */
async function searchByTool(program, folder) {
  fs.writeFileSync(
    path.join(folder, 'mcp.json'),
    JSON.stringify({ servers: { sample: { command: process.execPath, args: [SAMPLE] } } }),
  );
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({
      command: program,
      args: ['serve', '--server', 'sample', '--config', 'mcp.json'],
      cwd: folder,
    }),
  );
  const { content } = await client.callTool({ name: 'search', arguments: { query: QUESTION } });
  await client.close();
  return content[0].text;
}

async function installAndCheck(name, source) {
  const folder = path.join(scratch, name);
  fs.mkdirSync(folder);
  fs.writeFileSync(path.join(folder, 'package.json'), '{}');
  output(folder, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', source);
  const program = path.join(folder, 'node_modules/.bin/mcp-resources');
  const report = output(folder, program, 'check', '--strict', '--', process.execPath, SAMPLE);
  assert.match(report, /^No problems/);
  assert.match(output(folder, program, 'search', QUESTION, '--', process.execPath, SAMPLE), PASSAGE);
  assert.match(await searchByTool(program, folder), PASSAGE);
  console.log(`From a ${name}: ${report.trim()}`);
}

await main(async () => {
  await build(root, 'sample');
  await installAndCheck('tarball', tarball());
  await installAndCheck('git URL', repository());
});
