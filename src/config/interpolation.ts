export type Reference = { readonly written: string; readonly name: string } & (
  | { readonly kind: 'env'; readonly fallback?: string; readonly whenUnset: 'empty' | 'keep' | 'fail' }
  | { readonly kind: 'input' | 'command' | 'config' | 'file' | 'folder' | 'folderName' | 'home' | 'separator' }
);

/** A value of an entry, cut into text and variables. Text is never searched for variables a second time. */
export type Template = readonly (string | Reference)[];

export interface VariableSyntax {
  /** Each spells a variable with the groups `name`, and optionally `prefix` and `fallback`. */
  readonly spellings: readonly RegExp[];
  readonly whenUnset: 'empty' | 'keep';
}

export const SPELLING = {
  prefixedEnv: /\$\{env:(?<name>[^${}]+)\}/,
  bracedEnv: /\$\{(?<name>[A-Za-z_]\w*)(?::-(?<fallback>[^}]{0,2000}))?\}/,
  bareEnv: /\$(?<name>[A-Za-z_]\w*)/,
  percentEnv: /%(?<name>[A-Za-z_]\w*)%/,
  place: /\$\{(?<prefix>workspace(?:FolderBasename|Folder|Root)|cwd|userHome|pathSeparator|\/)(?::(?<name>[^${}]+))?\}/,
  prefixedFile: /\$\{(?<prefix>file):(?<name>[^${}]+)\}/,
  openCode: /\{(?<prefix>env|file):(?<name>[^${}]+)\}/,
  continueSecret: /\$\{\{ ?secrets\.(?<name>\w+) ?\}\}/,
  editor: /\$\{(?<prefix>input|command|config):(?<name>[^${}]+)\}/,
};

const KIND_BY_PREFIX: Readonly<Record<string, Exclude<Reference['kind'], 'env'>>> = {
  input: 'input',
  command: 'command',
  config: 'config',
  file: 'file',
  workspaceFolder: 'folder',
  workspaceRoot: 'folder',
  cwd: 'folder',
  workspaceFolderBasename: 'folderName',
  userHome: 'home',
  pathSeparator: 'separator',
  '/': 'separator',
};

function cut(text: string, spelling: RegExp, whenUnset: VariableSyntax['whenUnset']): Template {
  const parts: (string | Reference)[] = [];
  let from = 0;
  for (const { 0: written, index, groups = {} } of text.matchAll(new RegExp(spelling, 'g'))) {
    const { prefix = '', name = '', fallback } = groups;
    const kind = KIND_BY_PREFIX[prefix];
    parts.push(text.slice(from, index));
    parts.push(kind ? { kind, name, written } : { kind: 'env', name, written, fallback, whenUnset });
    from = index + written.length;
  }
  return [...parts, text.slice(from)].filter((part) => part !== '');
}

export function parseTemplate(text: string, { spellings, whenUnset }: VariableSyntax): Template {
  return spellings.reduce<Template>(
    (parts, spelling) => parts.flatMap((part) => (typeof part === 'string' ? cut(part, spelling, whenUnset) : part)),
    text ? [text] : [],
  );
}

/** For values that may be a path, where a leading `~` is the home folder. */
export function parsePathTemplate(text: string, syntax: VariableSyntax): Template {
  if (!/^~(?:[/\\]|$)/.test(text)) return parseTemplate(text, syntax);
  return [{ kind: 'home', name: '', written: '~' }, ...parseTemplate(text.slice(1), syntax)];
}

/** Replaces the variables that `valueOf` knows, and leaves the others. */
export function fill(template: Template, valueOf: (reference: Reference) => string | undefined): Template {
  return template.map((part) => (typeof part === 'string' ? part : (valueOf(part) ?? part)));
}

/** Variables that are still open appear as they were written. */
export function textOf(template: Template): string {
  return template.map((part) => (typeof part === 'string' ? part : part.written)).join('');
}
