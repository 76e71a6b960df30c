import fs from 'node:fs';
import path from 'node:path';
import { manifest, root } from './project.mjs';

const PACKAGE_FOLDER = /^.*\/node_modules\/((?:@[^/]+\/)?[^/]+)(?=\/)/;
const LICENCE_FILE = /^(licen[cs]e|copying|notice)/i;
const LICENCE_IN_README = /^.*Copyright[^]{0,400}?Permission is hereby granted[^]*?SOFTWARE\.$/m;
const CODICONS = '@vscode/codicons';
const CODICONS_CREDIT =
  'The icons are Codicons, by Microsoft Corporation and contributors (https://github.com/microsoft/vscode-codicons),\n' +
  'used unchanged under the Creative Commons Attribution 4.0 International licence.';

const packageOf = (file) => PACKAGE_FOLDER.exec(path.resolve(file).replaceAll(path.sep, '/'));

/** The files that left code in a bundle. */
function bundledFiles(metafiles) {
  return metafiles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap(({ inputs }) => Object.keys(inputs).filter((file) => inputs[file].bytesInOutput > 0));
}

/** The packages that a publisher compiled into a file. Only that file's own source map names them. */
function compiledInto(file) {
  const { sources = [] } = fs.existsSync(`${file}.map`) ? JSON.parse(fs.readFileSync(`${file}.map`, 'utf8')) : {};
  return sources.flatMap((source) => PACKAGE_FOLDER.exec(`/${source}`)?.[1] ?? []);
}

/** Some packages have their licence only as the last section of their README. */
function licenceTexts(folder) {
  const names = fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => (entry.isFile() ? entry.name : []));
  const read = (pattern) =>
    names.filter((name) => pattern.test(name)).map((name) => fs.readFileSync(path.join(folder, name), 'utf8').trim());
  const files = read(LICENCE_FILE);
  return files.length > 0 ? files : read(/^readme/i).flatMap((text) => LICENCE_IN_README.exec(text)?.[0] ?? []);
}

function notice(folder) {
  const { name, version, license } = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'));
  const texts = licenceTexts(folder);
  if (texts.length === 0) throw new Error(`${name} is bundled, but has no licence text. Use another package.`);
  const title = [name, version, typeof license === 'string' && `(${license})`].filter(Boolean).join(' ');
  return [title, ...(name === CODICONS ? [CODICONS_CREDIT] : []), ...texts].join('\n\n');
}

/** The text of ThirdPartyNotices.txt, from the metafiles of esbuild. */
export function thirdPartyNotices(metafiles) {
  const files = bundledFiles(metafiles);
  const compiledIn = [...new Set(files.flatMap(compiledInto))].sort();
  // The font is copied, so no bundle names it. Another copy of what was compiled in has the same licence.
  const others = [CODICONS, ...compiledIn].map((name) => path.join(root, 'node_modules', name)).filter(fs.existsSync);
  const folders = new Set([...others, ...files.flatMap((file) => packageOf(file)?.[0] ?? [])]);
  const sections = [
    `${manifest.displayName} includes the following software and artwork.\n` +
      'The fonts, character maps and decoders of PDF.js have their licences beside them, under dist/.',
    ...[...new Set([...folders].map(notice))].sort(),
    ['The publishers of the packages above compiled these into them:', '', ...compiledIn].join('\n'),
  ];
  return sections.join(`\n\n${'='.repeat(80)}\n\n`) + '\n';
}
