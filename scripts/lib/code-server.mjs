// VS Code in a browser, for machines that have no screen or cannot download the desktop application.
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import spawn from 'cross-spawn';
import { findProgram, run } from './processes.mjs';
import { downloads } from './project.mjs';
import { ensureCompiler } from './system.mjs';

const LISTENING = /HTTP server listening on (http:\S+)/;

export async function fromCondaForge(prefix, spec, otherwise, flags = []) {
  const specs = [spec].flat();
  if (!findProgram('micromamba')) {
    throw new Error(
      `micromamba is missing, and is needed to install ${specs.join(', ')} from conda-forge. ${otherwise}`,
    );
  }
  await run('micromamba', [
    'create',
    '-y',
    '-q',
    '-p',
    prefix,
    '--override-channels',
    '-c',
    'conda-forge',
    ...flags,
    ...specs,
  ]);
}

/** code-server 4.139 runs on Node 24 alone. */
export async function provideNode24(prefix) {
  if (process.versions.node.startsWith('24.')) fs.symlinkSync(path.resolve(process.execPath, '../..'), prefix);
  else await fromCondaForge(prefix, 'nodejs=24', 'Install it, or run this command with Node 24.');
}

async function installFromNpm(folder, prefix) {
  await ensureCompiler();
  await provideNode24(prefix);
  const env = {
    ...process.env,
    PATH: path.join(prefix, 'bin') + path.delimiter + process.env.PATH,
    // The native modules build against the headers beside this Node, which spares a download.
    npm_config_nodedir: prefix,
    CPATH: path.join(prefix, 'include'),
    JOBS: 'max',
  };
  const npm = (cwd, ...args) => run('npm', [...args, '--prefix', cwd, '--loglevel=error'], { cwd, env });
  // Some install scripts download binaries for features that are not used here, so only three modules are built.
  const install = ['install', '--ignore-scripts', '--omit=dev', '--no-audit', '--no-fund'];
  const vscode = path.join(folder, 'node_modules/code-server/lib/vscode');
  await npm(folder, ...install, 'code-server@4.139.1');
  await npm(vscode, ...install);
  await npm(path.join(vscode, 'extensions'), ...install);
  await npm(vscode, 'rebuild', '@vscode/spdlog', '@vscode/native-watchdog', '@vscode/sqlite3');
}

const condaBuild = (release) => ({
  origin: 'from conda-forge',
  install: (_folder, prefix) => fromCondaForge(prefix, `code-server=${release}`, 'Install it, or use VS Code 1.139.'),
  entry: 'runtime/share/code-server/out/node/entry.js',
});

const BUILDS = {
  1.99: condaBuild('4.99'),
  1.114: condaBuild('4.114'),
  1.139: {
    origin: 'from npm, with Node 24; this takes a few minutes',
    install: installFromNpm,
    entry: 'node_modules/code-server/out/node/entry.js',
  },
};

/** Installs code-server once, and returns its command line. */
export async function ensureCodeServer(version) {
  if (process.platform === 'win32') throw new Error('code-server does not run on Windows. Install desktop VS Code.');
  const { origin, install, entry } = BUILDS[version];
  const folder = path.join(downloads, `code-server-${version}`);
  const runtime = path.join(folder, 'runtime');
  const cli = [path.join(runtime, 'bin/node'), path.join(folder, entry)];
  const complete = path.join(folder, 'installed');
  if (![complete, ...cli].every(fs.existsSync)) {
    console.log(`Installing code-server (VS Code ${version}) into ${folder}, ${origin}.`);
    fs.rmSync(folder, { recursive: true, force: true });
    fs.mkdirSync(folder, { recursive: true });
    await install(folder, runtime);
    fs.writeFileSync(complete, '');
  }
  return cli;
}

/** Keeps code-server's own files in the profile, and its extension gallery off. */
export function codeServerEnvironment(profile) {
  return {
    CODE_SERVER_CONFIG: path.join(profile.root, 'code-server.yaml'),
    XDG_DATA_HOME: path.join(profile.root, 'share'),
    EXTENSIONS_GALLERY: '{}',
  };
}

/** Serves the profile's workspace on a loopback port. `stop` ends every process that the editor started. */
export async function serve([node, entry], profile, { port = 0, env, testMode = false } = {}) {
  const flags = ['--auth=none', `--bind-addr=127.0.0.1:${port}`, '--disable-proxy', '--disable-telemetry'];
  const quiet = ['--disable-update-check', '--disable-getting-started-override'];
  if (!profile.asksForTrust) quiet.push('--disable-workspace-trust');
  if (testMode) flags.push('--vscode-option', 'enable-smoke-test-driver');
  const child = spawn(node, [entry, ...profile.flags, ...flags, ...quiet], {
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
    // Inside a VS Code terminal, the hook would make code-server hand over to that editor.
    env: { ...process.env, ...codeServerEnvironment(profile), VSCODE_IPC_HOOK_CLI: undefined, PORT: undefined, ...env },
  });
  const ended = once(child, 'exit');
  const kill = () => child.exitCode ?? child.signalCode ?? process.kill(-child.pid, 'SIGKILL');
  process.prependOnceListener('exit', kill);

  const output = [];
  const address = await new Promise((resolve, reject) => {
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on('line', (line) => {
        output.push(line);
        if (LISTENING.test(line)) resolve(new URL(LISTENING.exec(line)[1]));
      });
    }
    ended.then(() => reject(new Error(`code-server did not start:\n${output.join('\n')}`)), reject);
  });
  address.search = `folder=${encodeURI(profile.workspace)}`;
  return { address, ended, stop: () => (kill(), ended) };
}
