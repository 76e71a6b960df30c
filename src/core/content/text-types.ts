import type { TextFormat } from './item';

export interface TextType {
  readonly mimeType: string;
  /** The usual one first. */
  readonly extensions: readonly string[];
  readonly format: TextFormat;
  /** As highlight.js names it. */
  readonly language: string | undefined;
}

type TextTypeSpec = [mimeType: string, extensions: string, language?: string, format?: TextFormat];

const SPECS: readonly TextTypeSpec[] = [
  ['text/plain', 'txt log text'],
  ['text/markdown', 'md markdown mdx', 'markdown', 'markdown'],
  ['application/json', 'json jsonc json5 geojson', 'json', 'json'],
  ['application/x-ndjson', 'jsonl ndjson', 'json'],
  ['application/xml', 'xml xsd xsl rss atom plist', 'xml', 'xml'],
  ['image/svg+xml', 'svg', 'xml', 'svg'],
  ['text/html', 'html htm xhtml vue', 'xml'],
  ['text/csv', 'csv', undefined, 'table'],
  ['text/tab-separated-values', 'tsv', undefined, 'table'],
  ['application/yaml', 'yaml yml', 'yaml'],
  ['application/toml', 'toml', 'ini'],
  ['text/x-ini', 'ini cfg conf properties env', 'ini'],
  ['text/css', 'css', 'css'],
  ['text/x-scss', 'scss', 'scss'],
  ['text/x-less', 'less', 'less'],
  ['text/javascript', 'js mjs cjs jsx ecmascript', 'javascript'],
  ['text/typescript', 'ts mts cts tsx', 'typescript'],
  ['text/x-python', 'py pyi', 'python'],
  ['application/sql', 'sql ddl', 'sql'],
  ['application/graphql', 'graphql gql', 'graphql'],
  ['text/x-shellscript', 'sh bash zsh shell', 'bash'],
  ['text/x-powershell', 'ps1', 'powershell'],
  ['text/x-c', 'c h csrc', 'c'],
  ['text/x-c++', 'cpp cc cxx hpp', 'cpp'],
  ['text/x-csharp', 'cs', 'csharp'],
  ['text/x-java', 'java java-source', 'java'],
  ['text/x-kotlin', 'kt kts', 'kotlin'],
  ['text/x-go', 'go golang', 'go'],
  ['text/x-rust', 'rs', 'rust'],
  ['text/x-ruby', 'rb', 'ruby'],
  ['text/x-php', 'php httpd-php', 'php'],
  ['text/x-swift', 'swift', 'swift'],
  ['text/x-lua', 'lua', 'lua'],
  ['text/x-perl', 'pl', 'perl'],
  ['text/x-r', 'r', 'r'],
  ['text/x-diff', 'diff patch', 'diff'],
  ['text/x-protobuf', 'proto', 'protobuf'],
  ['text/x-makefile', 'mk makefile', 'makefile'],
  ['text/x-dockerfile', 'dockerfile', 'dockerfile'],
  ['inode/directory', '', undefined, 'directory'],
];

const TYPES = SPECS.map(([mimeType, extensions, language, format = 'code']): TextType => ({
  mimeType,
  extensions: extensions.split(' ').filter(Boolean),
  language,
  format,
}));
const subtypeOf = (essence: string): string => essence.replace(/^.*\/(?:x-)?/, '');
const BY_EXTENSION = new Map(TYPES.flatMap((type) => type.extensions.map((extension) => [extension, type] as const)));
const BY_SUBTYPE = new Map(TYPES.map((type) => [subtypeOf(type.mimeType), type]));

/** `text/x-yaml`, `application/yml` and `application/openapi+yaml` are all YAML. */
export function textTypeOf(essence: string): TextType | undefined {
  const subtype = subtypeOf(essence);
  const bare = subtype.replace(/\+.*/, '');
  if (bare === 'xhtml' || bare === 'html') return BY_SUBTYPE.get('html');
  return BY_SUBTYPE.get(subtype) ?? BY_SUBTYPE.get(subtype.replace(/.*\+/, '')) ?? BY_EXTENSION.get(subtype);
}

/** By the extension, or by the whole name for the likes of `Dockerfile`. */
export function textTypeOfName(name: string): TextType | undefined {
  const extension = /\.([^.]+)$|^(makefile|dockerfile)$/.exec(name.toLowerCase());
  return BY_EXTENSION.get(extension?.[1] ?? extension?.[2] ?? '');
}
