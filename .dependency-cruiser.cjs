// What each folder of src/ may not know. docs/architecture.md gives the reasons.
const inPackages = (...names) => `(^|/)node_modules/(${names.join('|')})/`;
const forbid = (name, comment, from, to) => ({ name, comment, severity: 'error', from, to });

/** A folder imports only from those after it. */
const FOLDERS = [
  'tree',
  'preview',
  'agents',
  'authors',
  'search',
  'sets',
  'compare',
  'delivery',
  'editor',
  'servers',
  'tools',
  'content',
  'config',
  'mcp',
  'secrets',
  'base',
];
const IN_EDITOR = '^src/(extension\\.ts$|editor/|tree/|[^/]+/vscode/)';
const PAGE = '^src/preview/webview/';

const folderOrder = FOLDERS.slice(1).map((folder, above) =>
  forbid(
    `${folder}-imports-downwards`,
    'A folder imports only from those below it.',
    { path: `^src/${folder}/` },
    { path: `^src/(${FOLDERS.slice(0, above + 1).join('|')})/` },
  ),
);

module.exports = {
  forbidden: [
    ...folderOrder,
    forbid('no-cycles', 'Dependencies point one way.', {}, { circular: true }),
    forbid('resolvable', 'Every import names something.', {}, { couldNotResolve: true, pathNot: '^vscode$' }),
    forbid(
      'vscode-in-its-folders',
      'All else runs without an editor.',
      { pathNot: IN_EDITOR },
      { path: ['^vscode$', inPackages('@types/vscode'), IN_EDITOR] },
    ),
    forbid(
      'app-is-built-once',
      'A feature is handed its parts. Its editor code may name them by the type App.',
      { path: '^src/[^/]+/', pathNot: ['^src/cli/', IN_EDITOR] },
      { path: '^src/[^/]+\\.ts$' },
    ),
    forbid(
      'programs-are-not-imported',
      'They are run.',
      { path: '^src/([^/]+)' },
      { path: '^src/(cli|sample)/', pathNot: '^src/$1/' },
    ),
    forbid(
      'sample-stands-alone',
      'It is an example of a server.',
      { path: '^src/sample/' },
      { path: '^src/(?!sample/)' },
    ),
    forbid(
      'dom-in-the-page',
      'Only the page has a DOM.',
      { pathNot: PAGE },
      { path: inPackages('preact', 'dompurify') },
    ),
    forbid('page-has-no-node', 'It reaches the rest by messages.', { path: PAGE }, { dependencyTypes: ['core'] }),
    forbid(
      'client-sdk-in-mcp',
      'Wire types stop at src/mcp.',
      { pathNot: '^src/mcp/' },
      { path: inPackages('@modelcontextprotocol/(?!server/)[^/]+') },
    ),
    forbid(
      'server-sdk-in-programs',
      'Only a program can be a server.',
      { pathNot: '^src/(sample|cli)/' },
      { path: inPackages('@modelcontextprotocol/server') },
    ),
    forbid(
      'mcp-has-one-door',
      'src/mcp is a lazily loaded bundle: any other import would pull the SDK into activation.',
      { pathNot: '^src/mcp/' },
      { path: '^src/mcp/', pathNot: '^src/mcp/index\\.ts$' },
    ),
    forbid(
      'scan-in-the-worker',
      'A scan may run long, so it runs where it can be ended.',
      { pathNot: '^src/worker\\.ts$' },
      { path: '^src/secrets/find-secrets\\.ts$' },
    ),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['import', 'require', 'node', 'default'],
      mainFields: ['module', 'main', 'types'],
    },
  },
};
