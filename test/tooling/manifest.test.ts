import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import manifest from '../../package.json';
import { SOURCES } from '../../src/config/sources';

const { commands, menus, keybindings, configuration, languageModelTools, walkthroughs } = manifest.contributes;
const read = (path: string) => readFileSync(path, 'utf8');
const filesIn = (folder: string, pattern: RegExp) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => pattern.test(name))
    .map((name) => join(folder, name));
const sources = filesIn('src', /\.ts$/);
const code = sources.map(read).join('\n');
const pages = ['README.md', ...filesIn('docs', /\.md$/)];
const reference = read('docs/reference.md');
const captured = (text: string, pattern: RegExp) =>
  [...new Set(Array.from(text.matchAll(pattern), (match) => match[1]))].sort();
const declared = commands.map(({ command }) => command).sort();

function registered(node: ts.Node): string[] {
  const found: string[] = [];
  if (ts.isCallExpression(node) && node.expression.getText() === 'registerCommands') {
    found.push(
      ...(node.arguments[0] as ts.ObjectLiteralExpression).properties.map(
        ({ name }) => `mcpResources.${name.getText()}`,
      ),
    );
  }
  node.forEachChild((child) => void found.push(...registered(child)));
  return found;
}

test('the manifest declares exactly the commands that the code registers', () => {
  const trees = sources.map((path) => ts.createSourceFile(path, read(path), ts.ScriptTarget.Latest, true));
  expect(trees.flatMap(registered).sort()).toEqual(declared);
});

test('menus, keys and links name only declared commands', () => {
  const linked = captured(JSON.stringify(manifest.contributes), /[cC]ommand:(mcpResources\.\w+)/g);
  const used = [...Object.values(menus).flat(), ...keybindings].map(({ command }) => command);
  expect([...used, ...linked].filter((command) => !declared.includes(command))).toEqual([]);
});

test('every command is in the reference, by id or by title', () => {
  const isMissing = ({ command, title }) =>
    !reference.includes(`\`${command}\``) && !reference.includes(title.replace('…', ''));
  expect(commands.filter(isMissing)).toEqual([]);
});

test('the code sets every context key that the manifest asks about', () => {
  const conditions = captured(JSON.stringify(manifest.contributes), /"when":"([^"]*)"/g).join('\n');
  expect(captured(conditions, /(?<!== '?)mcpResources\.(\w+)/g)).toEqual(captured(code, /setContext\('(\w+)'/g));
});

test.each(Object.entries(configuration.properties))(
  '%s is read by the code and documented with its default',
  (name, setting) => {
    expect(code).toMatch(new RegExp(`['.\\s]${name.replace('mcpResources.', '')}[':]`));
    const row = reference.split('\n').find((line) => line.startsWith(`| \`${name}\``));
    expect(row).toContain(setting.type === 'object' ? 'All on' : `\`${JSON.stringify(setting.default)}\``);
  },
);

test('each source of servers has its switch', () => {
  expect(Object.keys(configuration.properties['mcpResources.sources'].default)).toEqual(SOURCES.map(({ id }) => id));
});

test('the docs and messages name no setting, command or tool that is not there', () => {
  const known = [...declared, ...Object.keys(configuration.properties), ...languageModelTools.map(({ name }) => name)];
  const docs = pages.map(read).join('\n');
  expect(captured(docs, /(mcpResources[._]\w+(?:\.\w+)*)/g).filter((name) => !known.includes(name))).toEqual([]);
});

test('every file that the docs and the walkthrough point to exists', () => {
  const linked = pages.flatMap((page) =>
    captured(read(page), /\]\((?!https:)([^)#]+)/g).map((target) => join(dirname(page), target)),
  );
  const pictures = walkthroughs.flatMap(({ steps }) => steps.map(({ media }) => media.svg));
  expect([...linked, ...pictures, manifest.icon].filter((path) => !existsSync(path))).toEqual([]);
});

/** As GitHub and the editor's Markdown preview name a page's headings. */
function anchorsOf(page: string): string[] {
  const prose = read(page).replace(/^ *```[^]*?^ *```/gm, '');
  return captured(prose, /^#+ (.+)$/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-'),
  );
}

test.each(pages)('every heading that %s links to exists', (page) => {
  const isBroken = (link: string) => {
    const [file, anchor] = link.split('#');
    return !anchorsOf(file ? join(dirname(page), file) : page).includes(anchor);
  };
  expect(captured(read(page), /\]\((?!https:)([^)#]*#[^)]+)\)/g).filter(isBroken)).toEqual([]);
});
