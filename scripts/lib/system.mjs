// Programs that the scripts need from the machine.
import fs from 'node:fs';
import path from 'node:path';
import { chromium } from 'playwright-core';
import { findProgram, run, succeeds } from './processes.mjs';
import { root } from './project.mjs';

const BROWSER_NAMES = ['chromium', 'chromium-browser', 'google-chrome'];
const BROWSER_PLACES = [
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  'C:/Program Files/Google/Chrome/Application/chrome.exe',
  'C:/Program Files (x86)/Microsoft/Edge/Application/msedge.exe',
];
const LOOPBACK_ONLY = ['--map-root-user', '--net', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];

export const canUseApt = () => process.getuid?.() === 0 && findProgram('apt-get');

export async function aptInstall(purpose, packages) {
  console.log(`Installing ${packages.join(', ')} with apt-get, ${purpose}.`);
  const options = {
    env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
    stdio: ['ignore', 'ignore', 'inherit'],
  };
  await run('apt-get', ['update', '-qq'], options);
  await run('apt-get', ['install', '-y', '-qq', '--no-install-recommends', ...packages], options);
}

export async function ensureCompiler() {
  const missing = ['python3', 'make', 'g++'].filter((name) => !findProgram(name));
  if (missing.length === 0) return;
  if (!canUseApt()) throw new Error(`code-server has native modules to build. Install ${missing.join(', ')} first.`);
  await aptInstall("to build code-server's native modules", missing);
}

/** The path of a Chromium that Playwright can drive. */
export async function ensureBrowser() {
  const chosen = process.env.CHROMIUM_PATH;
  if (chosen && !fs.existsSync(chosen)) throw new Error(`CHROMIUM_PATH names ${chosen}, which does not exist.`);
  const find = () =>
    findProgram(...BROWSER_NAMES) ?? [...BROWSER_PLACES, chromium.executablePath()].find(fs.existsSync);
  if (chosen || find()) return chosen || find();

  try {
    if (canUseApt()) {
      await aptInstall('for the tests that need a browser', ['chromium', 'fonts-dejavu-core']);
    } else {
      console.log("Downloading Playwright's Chromium, for the tests that need a browser.");
      const cli = path.join(root, 'node_modules/playwright-core/cli.js');
      await run(process.execPath, [cli, 'install', '--no-shell', 'chromium']);
    }
  } catch (cause) {
    throw new Error(`${cause.message}\nThe tests need Chromium or Chrome. Install one, or set CHROMIUM_PATH.`, {
      cause,
    });
  }
  return find();
}

/** The words that, put before a command, leave it no network but loopback. None where the system cannot do that. */
export async function loopbackOnly() {
  if (process.platform !== 'linux') return [];
  if (!findProgram('ip') && canUseApt()) await aptInstall('to keep the editor off the network', ['iproute2']);
  return succeeds('unshare', [...LOOPBACK_ONLY, 'true']) ? ['unshare', ...LOOPBACK_ONLY] : [];
}
