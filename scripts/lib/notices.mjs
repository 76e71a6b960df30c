import fs from 'node:fs';
import path from 'node:path';
import { manifest, root } from './project.mjs';

const PACKAGE_FOLDER = /^.*\/node_modules\/((?:@[^/]+\/)?[^/]+)(?=\/)/;
const LICENCE_FILE = /^(licen[cs]e|copying|notice)/i;
const CODICONS = '@vscode/codicons';
const CODICONS_CREDIT =
  'The icons are Codicons, by Microsoft Corporation and contributors (https://github.com/microsoft/vscode-codicons),\n' +
  'used unchanged under the Creative Commons Attribution 4.0 International licence.';

/** The name of each package that left code in a bundle, by its folder, read from the source maps under `dist`. */
function bundledPackages(dist) {
  // The font is copied, so no source map names it.
  const packages = new Map([[path.join(root, 'node_modules', CODICONS), CODICONS]]);
  for (const file of fs.readdirSync(dist, { recursive: true }).filter((name) => name.endsWith('.map'))) {
    const map = path.join(dist, file);
    for (const source of JSON.parse(fs.readFileSync(map, 'utf8')).sources) {
      const match = PACKAGE_FOLDER.exec(path.resolve(path.dirname(map), source).replaceAll(path.sep, '/'));
      if (match) packages.set(path.resolve(match[0]), match[1]);
    }
  }
  return packages;
}

const isInstalled = (folder) => fs.existsSync(path.join(folder, 'package.json'));

/** Code that a dependency compiled into itself has no folder of its own. Another copy of it has the same licence. */
const installedCopy = ([folder, name]) => [folder, path.join(root, 'node_modules', name)].find(isInstalled);

function notice([folder, name]) {
  const copy = installedCopy([folder, name]);
  const { version, license } = JSON.parse(fs.readFileSync(path.join(copy, 'package.json'), 'utf8'));
  const texts = fs
    .readdirSync(copy, { withFileTypes: true })
    .filter((entry) => entry.isFile() && LICENCE_FILE.test(entry.name))
    .map((entry) => fs.readFileSync(path.join(copy, entry.name), 'utf8').trim());
  if (!license && texts.length === 0) throw new Error(`${name} is bundled, but names no licence.`);

  const title = [name, copy === folder && version, license && `(${license})`].filter(Boolean).join(' ');
  return [title, ...(name === CODICONS ? [CODICONS_CREDIT] : []), ...texts].join('\n\n');
}

/** The text of ThirdPartyNotices.txt for a build that has source maps. */
export function thirdPartyNotices(dist) {
  const packages = [...bundledPackages(dist)];
  const notices = new Set(packages.filter(installedCopy).map(notice));
  const embedded = new Set(packages.filter((entry) => !installedCopy(entry)).map(([, name]) => name));
  const sections = [
    `${manifest.displayName} includes the following software and artwork.\n` +
      'The fonts, character maps and decoders of PDF.js have their licences beside them, under dist/.',
    ...[...notices].sort(),
    ['The publishers of the packages above compiled these into them:', '', ...[...embedded].sort()].join('\n'),
  ];
  return sections.join(`\n\n${'='.repeat(80)}\n\n`) + '\n';
}
