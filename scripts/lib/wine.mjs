// Windows' own Node, run under Wine.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { fromCondaForge } from './code-server.mjs';
import { findProgram, run } from './processes.mjs';
import { downloads, root } from './project.mjs';
import { aptInstall, canUseApt } from './system.mjs';

const FOLDER = path.join(downloads, 'windows');
const NODE = path.join(FOLDER, 'node/node.exe');
/** The packages that run a native program, with the name of each one's build for Windows. */
const NATIVE = { esbuild: '@esbuild/win32-x64', rolldown: '@rolldown/binding-win32-x64-msvc' };

/** Wine shows this machine's files as the drive Z:. */
export const onDriveZ = (file) => `Z:${file.replaceAll('/', '\\')}`;

/** The folder of VS Code's own server, given the command line of code-server. */
export const serverFolderOf = ([, entry]) => path.join(entry, '../../../lib/vscode');

const versionIn = (folder, name) => {
  const file = path.join(folder, 'node_modules', name, 'package.json');
  return fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')).version : undefined;
};

/** Installs Wine, Node and the native packages, once. `vscode` is the folder of the editor's server. */
export async function ensureWindows(vscode) {
  if (!findProgram('wine')) {
    if (!canUseApt()) throw new Error('These tests need Linux with Wine. Install the packages wine and wine64.');
    await aptInstall('for the tests on Windows', ['wine', 'wine64']);
  }
  if (!fs.existsSync(NODE)) {
    await fromCondaForge(path.dirname(NODE), 'nodejs=22', 'Install it.', ['--platform', 'win-64']);
  }
  const wanted = [
    ...Object.entries(NATIVE).map(([name, build]) => [build, versionIn(root, name)]),
    ['@parcel/watcher-win32-x64', versionIn(vscode, '@parcel/watcher')],
  ];
  if (wanted.every(([name, version]) => versionIn(FOLDER, name) === version)) return;
  const flags = ['--force', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
  await run('npm', ['install', '--prefix', FOLDER, ...flags, ...wanted.map((pair) => pair.join('@'))]);
}

/** Makes a Windows installation of its own. `stop` ends its processes and removes it, as the end of this process does. */
export async function startWindows() {
  const folder = fs.mkdtempSync(path.join(tmpdir(), 'mcprb-wine-'));
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    LC_ALL: 'C.UTF-8',
    WINEPREFIX: path.join(folder, 'prefix'),
    UNDER_WINE: '1',
    WINEDEBUG: '-all',
    // Neither .NET, a browser engine nor menu entries are installed.
    WINEDLLOVERRIDES: 'mscoree,mshtml,winemenubuilder.exe=',
    WINEPATH: onDriveZ(path.dirname(NODE)),
    NODE_OPTIONS: `--require ${JSON.stringify(onDriveZ(path.join(import.meta.dirname, 'wine-gaps.cjs')))}`,
    NODE_PATH: onDriveZ(path.join(FOLDER, 'node_modules')),
  };
  fs.mkdirSync(env.WINEPREFIX);
  await run('wineserver', ['--persistent'], { env, stdio: 'ignore' });
  // Without their server, Wine's programs would wait for ever.
  const waiting = spawn('wineserver', ['--wait'], { env, stdio: 'ignore' });
  const giveUp = () => {
    console.error("Wine's server has ended, so these tests cannot go on.");
    process.exit(1);
  };
  waiting.once('exit', giveUp);
  const stop = () => {
    waiting.off('exit', giveUp);
    spawnSync('wineserver', ['--kill'], { env });
    fs.rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
  };
  process.once('exit', stop);
  process.once('SIGINT', () => process.exit(1));
  // Node refuses the Windows 7 that Wine starts as.
  await run('wine', ['winecfg', '-v', 'win10'], { env, stdio: 'ignore' });
  // Programs in Go and Rust, such as esbuild, take their random numbers from a library that Wine 8 lacks.
  const definition = path.join(folder, 'random.def');
  fs.writeFileSync(definition, 'LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n');
  const library = path.join(env.WINEPREFIX, 'drive_c/windows/system32/bcryptprimitives.dll');
  if (!fs.existsSync(library)) await run('ld', ['-m', 'i386pep', '--shared', '--entry=0', '-o', library, definition]);
  return { env, stop };
}

/** Starts Node. Its output goes to the file `log`, since it cannot open a pipe or a terminal of Linux. */
export function spawnOnWindows(args, env, log) {
  const output = fs.openSync(log, 'a');
  const child = spawn('wine', [NODE, ...args], { cwd: root, env, stdio: ['ignore', output, output] });
  fs.closeSync(output);
  return { child, ended: once(child, 'exit') };
}
