import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { codeServerEnvironment } from './code-server.mjs';
import { run } from './processes.mjs';
import { manifest } from './project.mjs';

const QUIET = {
  'chat.mcp.autostart': 'never',
  'extensions.autoCheckUpdates': false,
  'extensions.autoUpdate': false,
  'git.enabled': false,
  'security.workspace.trust.startupPrompt': 'never',
  'telemetry.telemetryLevel': 'off',
  'update.mode': 'none',
  'workbench.enableExperiments': false,
  'workbench.startupEditor': 'none',
};

/** Settings, extensions and a workspace in a temporary folder, apart from the user's own. */
export class Profile {
  // The name is short because the editor puts sockets here, and their paths are limited to about 100 bytes.
  root = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), 'mcprb-')));
  workspace = path.join(this.root, 'workspace');
  extensions = path.join(this.root, 'extensions');
  flags = [`--user-data-dir=${path.join(this.root, 'data')}`, `--extensions-dir=${this.extensions}`];
  /** Whether the workspace opens untrusted. */
  asksForTrust = false;

  /** Where `setUserServers` writes. */
  serverFile = { path: 'data/User/mcp.json', section: 'servers' };
  #settings = QUIET;

  constructor(settings = {}) {
    fs.mkdirSync(this.workspace);
    this.configure(settings);
  }

  configure(settings) {
    this.#settings = { ...this.#settings, ...settings };
    // code-server is a remote host, which takes machine-scoped settings from a file of its own.
    for (const scope of ['User', 'Machine']) this.write(`data/${scope}/settings.json`, this.#settings);
  }

  /** The configuration entry of the installed extension's sample server. */
  get sampleServer() {
    const folder = `${manifest.publisher}.${manifest.name}-${manifest.version}`;
    return { command: process.execPath, args: [path.join(this.extensions, folder, 'dist', 'sample.js')] };
  }

  write(file, content) {
    const target = path.join(this.root, file);
    fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.writeFileSync(target, typeof content === 'string' ? content : JSON.stringify(content, null, 2));
  }

  setUserServers(servers) {
    this.write(this.serverFile.path, { [this.serverFile.section]: servers });
  }

  install({ cli: [command, ...args], inBrowser }, vsix) {
    const env = { ...process.env, ...(inBrowser && codeServerEnvironment(this)) };
    const stdio = ['ignore', 'ignore', 'inherit'];
    return run(command, [...args, ...this.flags, '--install-extension', vsix], { env, stdio });
  }

  remove() {
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 10 });
  }
}
