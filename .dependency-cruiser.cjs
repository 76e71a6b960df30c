// What each folder of src/ may not know. docs/architecture.md gives the reasons.
const inPackages = (...names) => `(^|/)node_modules/(${names.join('|')})/`;
const forbid = (name, comment, from, to) => ({ name, comment, severity: 'error', from, to });

module.exports = {
  forbidden: [
    forbid('no-cycles', 'Dependencies point one way.', {}, { circular: true }),
    forbid('resolvable', 'Every import names something.', {}, { couldNotResolve: true, pathNot: '^vscode$' }),
    forbid('core-stands-alone', 'core knows no other layer.', { path: '^src/core/' }, { path: '^src/(?!core/)' }),
    forbid(
      'core-has-no-io',
      'core reaches the outside only through its ports.',
      { path: '^src/core/' },
      { dependencyTypes: ['core'], pathNot: '^(node:)?(buffer|crypto|path|querystring|timers|util)(/|$)' },
    ),
    forbid(
      'processes-outside-core',
      'core starts no process.',
      { path: '^src/core/' },
      { path: inPackages('cross-spawn') },
    ),
    forbid(
      'dom-in-webview',
      'Only the preview page has a DOM.',
      { pathNot: '^src/webview/' },
      { path: inPackages('preact', 'dompurify') },
    ),
    forbid(
      'vscode-in-host',
      'Only host and the entry file import vscode.',
      { pathNot: '^src/(host/|extension\\.ts$)' },
      { path: ['^vscode$', inPackages('@types/vscode')] },
    ),
    forbid(
      'host-is-outermost',
      'Only the entry file imports host.',
      { pathNot: '^src/(host/|extension\\.ts$)' },
      { path: '^src/host/' },
    ),
    forbid('cli-is-a-program', 'It is run, never imported.', { pathNot: '^src/cli/' }, { path: '^src/cli/' }),
    forbid(
      'app-is-under-the-front-ends',
      'Only a front end uses the application.',
      { pathNot: '^src/(app/|host/|cli/|extension\\.ts$)' },
      { path: '^src/app/' },
    ),
    forbid(
      'front-ends-do-not-draft',
      'A front end gets drafts only through app/delivery/deliver.ts, the one way to a model.',
      { path: '^src/(host/|cli/|extension\\.ts$)' },
      { path: '^src/app/delivery/gather\\.ts$' },
    ),
    forbid(
      'node-knows-core',
      'The disk adapters fill ports of core, and know no use case.',
      { path: '^src/node/' },
      { path: '^src/(?!node/|core/)' },
    ),
    forbid(
      'client-sdk-in-mcp',
      'Wire types stop at src/mcp.',
      { pathNot: '^src/mcp/' },
      { path: inPackages('@modelcontextprotocol/(?!server/)[^/]+') },
    ),
    forbid(
      'mcp-has-one-door',
      'src/mcp is a lazily loaded bundle: any other import would pull the SDK into activation.',
      { pathNot: '^src/mcp/' },
      { path: '^src/mcp/', pathNot: '^src/mcp/index\\.ts$' },
    ),
    forbid(
      'mcp-knows-the-model',
      'src/mcp fills a port, and knows no rule of core.',
      { path: '^src/mcp/' },
      { path: '^src/(?!mcp/|core/(model|async|secrets)/)' },
    ),
    forbid(
      'page-knows-core',
      'The page reaches the rest by messages.',
      { path: '^src/webview/' },
      { path: '^src/(?!webview/|core/)' },
    ),
    forbid(
      'sample-stands-alone',
      'It is an example of a server.',
      { path: '^src/sample/' },
      { path: '^src/(?!sample/)' },
    ),
    forbid(
      'server-sdk-in-sample',
      'Only the sample is a server.',
      { pathNot: '^src/sample/' },
      { path: inPackages('@modelcontextprotocol/server') },
    ),
    forbid('sample-is-a-program', 'It is run, never imported.', { pathNot: '^src/sample/' }, { path: '^src/sample/' }),
    forbid(
      'secretlint-in-worker',
      'A scan may run long, so it runs where it can be terminated.',
      { pathNot: '^src/worker/' },
      { path: inPackages('@secretlint') },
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
