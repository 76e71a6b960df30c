import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { createVSIX } from '@vscode/vsce';
import { build, manifest, root } from './project.mjs';

const MAX_BYTES = 5_000_000;
const NOT_SOURCE = /^(\.git|\.vscode-test|dist|node_modules|.*\.vsix)$/;
const RELATIVE_LINK = /(!?)\[([^\]]*)\]\((?!\w+:|#)[^)]*\)/g;

function copyProject(folder) {
  for (const name of fs.readdirSync(root).filter((entry) => !NOT_SOURCE.test(entry))) {
    fs.cpSync(path.join(root, name), path.join(folder, name), { recursive: true });
  }
  fs.symlinkSync(path.join(root, 'node_modules'), path.join(folder, 'node_modules'), 'junction');
}

/** The Extensions view resolves relative links against the repository. Without one, a link becomes its text. */
function dropRelativeLinks(folder) {
  for (const file of ['README.md', 'CHANGELOG.md'].map((name) => path.join(folder, name)).filter(fs.existsSync)) {
    const text = fs.readFileSync(file, 'utf8').replace(RELATIVE_LINK, (_link, image, label) => (image ? '' : label));
    fs.writeFileSync(file, text);
  }
}

/** Builds in a copy of the project, so that neither a stale `dist/` nor a running watcher can reach the package. */
export async function writeVsix(file) {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), `${manifest.name}-package-`)));
  try {
    copyProject(folder);
    await build(folder, '--production', '--notices=ThirdPartyNotices.txt');
    // The repository's README is for those who build it. The Extensions view gets a page for those who use it.
    fs.copyFileSync(path.join(folder, 'media/extension-page.md'), path.join(folder, 'README.md'));
    if (!manifest.repository) dropRelativeLinks(folder);
    await createVSIX({ cwd: folder, packagePath: file, dependencies: false, allowMissingRepository: true });
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }

  const { size } = fs.statSync(file);
  if (size > MAX_BYTES) throw new Error(`${file} has ${size} bytes; the limit is ${MAX_BYTES}.`);
}
