// Finds a real VS Code. An editor is `{ cli, executable }` on a desktop, and `{ cli, inBrowser }` for code-server.
import fs from 'node:fs';
import { downloadAndUnzipVSCode, resolveCliArgsFromVSCodeExecutablePath } from '@vscode/test-electron';
import spawn from 'cross-spawn';
import { ensureCodeServer } from './code-server.mjs';
import { findProgram } from './processes.mjs';
import { downloads, manifest } from './project.mjs';

const RELEASES = { 1.99: '1.99.3', 1.114: '1.114.0', 1.139: '1.139.1' };
const DEFAULT_VERSION = '1.139';
const MAC_CLI = '/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code';

/** The command-line options, for `parseArgs`, that choose the editor. */
export const EDITOR_OPTIONS = { vscode: { type: 'string' }, 'code-server': { type: 'boolean' } };

function wantsDesktop(options) {
  const { DISPLAY, WAYLAND_DISPLAY, VSCODE_IPC_HOOK_CLI, WSL_DISTRO_NAME } = process.env;
  // In a remote terminal or WSL, `code` drives the user's own editor and ignores a throw-away profile.
  if (options['code-server'] || VSCODE_IPC_HOOK_CLI || WSL_DISTRO_NAME) return false;
  return process.platform !== 'linux' || Boolean(DISPLAY || WAYLAND_DISPLAY);
}

/** The user's own VS Code, if it is recent enough and no version was asked for. */
export function installedEditor(options) {
  const command = findProgram('code') ?? [MAC_CLI].find(fs.existsSync);
  if (!command || options.vscode || !wantsDesktop(options)) return undefined;
  const minor = (version) => Number(/1\.(\d+)\./.exec(version)?.[1]);
  const { stdout } = spawn.sync(command, ['--version'], { encoding: 'utf8' });
  return minor(stdout) >= minor(manifest.engines.vscode) ? { cli: [command] } : undefined;
}

export async function ensureEditor(options) {
  const version = options.vscode ?? DEFAULT_VERSION;
  if (!Object.hasOwn(RELEASES, version)) throw new Error(`--vscode takes ${Object.keys(RELEASES).join(' or ')}.`);
  if (wantsDesktop(options)) {
    try {
      const found = await downloadAndUnzipVSCode({ version: RELEASES[version], cachePath: downloads });
      // On macOS the program has been named Code since 1.110. The release of the library that knows this needs Node 22.
      const executable = fs.existsSync(found) ? found : found.replace(/Electron$/, 'Code');
      const cli = resolveCliArgsFromVSCodeExecutablePath(executable, { reuseMachineInstall: true });
      return { version, cli, executable };
    } catch (error) {
      console.log(`Desktop VS Code could not be downloaded (${error.message}). Using code-server instead.`);
    }
  }
  return { version, cli: await ensureCodeServer(version), inBrowser: true };
}
