import { constants } from 'node:os';
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { version } from '../../package.json';
import { type App, createApp } from '../app';
import { USUAL_READS } from '../authors/check/check-server';
import type { ServerConfig } from '../config/server-configs';
import { oneLine } from '../base/escape';
import { Failure, isFailure } from '../base/failure';
import { someOf } from '../base/wording';
import { LEAST_CHUNK_BYTES } from '../delivery/chunks';
import { unsetVariablesNote } from '../servers/access';
import type { Server } from '../servers/server';
import { FOLDER_SERVERS, openingsOf, printSet, search, serve } from './for-agents';
import { addressConfig, NAMED_KEY, programConfig } from './named-server';
import { explanationOf, progressUntil, say } from './output';
import { type ShellOptions, shellPlatform } from './shell-platform';
import { check, EXIT, type ExitStatus, list, read, type Run } from './subcommands';

const TARGET_HELP = `
TARGET is one of:
  -- COMMAND ARGS...   a program that speaks MCP on stdio
  --url ADDRESS        a server on HTTP
  --server NAME        a server of your own configuration files, of --config or of --workspace

Exit status: 0 when done, 1 for problems, a missing item or no passage, 2 when it could not do its work.`;

const WORKSPACE_HELP = 'take the servers and sets of this folder too, as the editor does';
const CHUNK_HELP = 'the largest answer of a tool (default: what the client is known to take)';
const EXAMPLES = `
Examples:
  mcp-resources check --strict -- node dist/server.js
  mcp-resources list --url https://wiki.example.com/mcp --header Authorization=WIKI_AUTH
  mcp-resources read docs://runbooks/deploy.md --server wiki
  mcp-resources set refunds --config .vscode/mcp.json
  mcp-resources search "How do I roll back?" --server wiki
  mcp-resources serve --set refunds --workspace .`;

interface Options extends ShellOptions {
  readonly url?: string;
  readonly server?: string;
  readonly set?: string;
  readonly header?: string[];
  readonly json?: boolean;
  readonly strict?: boolean;
  readonly reads?: number;
  readonly budget?: number;
}

interface ServeOptions extends ShellOptions {
  readonly server?: string[];
  readonly set?: string[];
  readonly chunkBytes?: number;
}

const stopping = new AbortController();
let running: App | undefined;

function positive(text: string): number {
  if (!(Number(text) > 0)) throw new InvalidArgumentError('It must be a number above 0.');
  return Number(text);
}

function wholeNumber(text: string, least: number): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  if (Number(text) < least) throw new InvalidArgumentError(`It must be at least ${least}.`);
  return Number(text);
}

const repeated = (value: string, earlier: readonly string[] | undefined): string[] => [...(earlier ?? []), value];
const refuse = (message: string): Failure => new Failure('denied', message);

function namedIn(options: Options, words: readonly string[]): ServerConfig | undefined {
  const { url, server, config, workspace, header = [] } = options;
  if ([words[0], url, server].filter((given) => given !== undefined).length !== 1) {
    throw refuse('Name one server: with -- COMMAND ARGS..., with --url ADDRESS or with --server NAME.');
  }
  if (header.length > 0 && url === undefined) throw refuse('--header goes with --url.');
  if ((config ?? workspace) !== undefined && server === undefined)
    throw refuse('--config and --workspace go with --server.');
  if (url !== undefined) return addressConfig(url, header);
  return server === undefined ? programConfig(words) : undefined;
}

async function start(options: ShellOptions, named?: ServerConfig): Promise<Run> {
  const app = createApp(await shellPlatform(options, named));
  running = app;
  for (const { session } of await app.registry.allWithBrokenFiles()) {
    const { unusable, summary } = session.server;
    if (unusable?.reason !== 'broken-file') continue;
    if (options.config !== undefined) throw new Failure('unavailable', `${summary}: ${unusable.message}`);
    say(`${summary}: ${unusable.message}`);
  }
  return { app, progress: progressUntil(stopping.signal) };
}

async function serverCalled({ registry }: App, name: string): Promise<Server> {
  const names = (await registry.all()).map((server) => server.name);
  const server = await registry.find(name).catch((error: unknown) => {
    if (names.includes(name)) throw error;
    const known = names.length > 0 ? ` There are: ${someOf(names, 10)}.` : '';
    throw new Failure('not-found', `${explanationOf(error)}${known} ${FOLDER_SERVERS}`);
  });
  const unset = unsetVariablesNote(server.session.server);
  if (unset) say(oneLine(unset));
  return server;
}

/** `words` are those after `--`. */
async function perform(args: readonly string[], words: readonly string[]): Promise<ExitStatus> {
  let status: ExitStatus = EXIT.done;
  const program = new Command('mcp-resources')
    .description('List, read, search and check the resources of an MCP server, or serve them to an agent.')
    .version(version)
    .exitOverride()
    .showHelpAfterError('Run it with --help to see what it takes.')
    .addHelpText('after', `${TARGET_HELP}\n${EXAMPLES}`);
  const withCommonOptions = (command: Command): Command =>
    command
      .option('--config <file>', 'take the servers from this file, instead of your own files')
      .addOption(new Option('--workspace <folder>', WORKSPACE_HELP).conflicts('config'))
      .option('--timeout <seconds>', 'the wait for one answer', positive)
      .option('--max-megabytes <size>', 'the largest answer', positive)
      .option('--verbose', 'show the server’s log on stderr');
  const withTarget = (command: Command): Command =>
    withCommonOptions(
      command
        .usage(`${command.usage()} TARGET`)
        .option('--url <address>', 'the address of a server')
        .option('--header <name=variable>', 'send a header whose value is in an environment variable', repeated)
        .option('--server <name>', 'a configured server'),
    ).addHelpText('after', TARGET_HELP);
  const reachTarget = async (options: Options): Promise<[Run, Server]> => {
    const run = await start(options, namedIn(options, words));
    return [run, await serverCalled(run.app, options.server ?? NAMED_KEY)];
  };
  const onServer = (
    command: Command,
    work: (run: Run, server: Server, options: Options) => Promise<ExitStatus>,
  ): void => {
    withTarget(command).action(async () => {
      const options = command.opts<Options>();
      status = await work(...(await reachTarget(options)), options);
    });
  };
  const startForSets = (options: Options): Promise<Run> => {
    if ([words[0], options.url, options.server].every((given) => given === undefined)) return start(options);
    throw refuse('A set names its own servers. Use --config or --workspace to say where they are.');
  };

  const listing = program
    .command('list')
    .description('print the resources and templates')
    .option('--json', 'print JSON');
  onServer(listing, list);
  const reading = program.command('read').description('print a resource as it came').argument('<uri>');
  onServer(reading, (run, server) => read(run, server, reading.args[0] ?? ''));
  const checking = program
    .command('check')
    .description('report what a strict client would refuse')
    .option('--json', 'print JSON')
    .option('--strict', 'exit with 1 for warnings too')
    .option('--reads <count>', 'the most listed resources to read', (text) => wholeNumber(text, 0), USUAL_READS);
  onServer(checking, check);
  withCommonOptions(program.command('set'))
    .description('print a context set of this folder, labelled and redacted')
    .argument('<name>')
    .option('--budget <tokens>', 'print no more than this', positive)
    .action(async (name: string, options: Options) => {
      status = await printSet(await startForSets(options), name, options.budget);
    });
  withTarget(program.command('search').argument('<question>'))
    .description('print the passages that best answer a question, labelled and redacted')
    .option('--set <name>', 'search a context set of this folder, instead of a TARGET')
    .option('--budget <tokens>', 'print no more than this (default: 4000)', positive)
    .action(async (question: string, options: Options) => {
      const { set, budget } = options;
      const [run, ...servers] = set === undefined ? await reachTarget(options) : [await startForSets(options)];
      status = await search(run, await openingsOf(run.app, servers, set === undefined ? [] : [set]), question, budget);
    });
  withCommonOptions(program.command('serve'))
    .description('give an agent the tools search and read, as an MCP server on stdio')
    .option('--server <name>', 'open this configured server (repeatable)', repeated)
    .option('--set <name>', 'open the items of this context set (repeatable)', repeated)
    .option('--chunk-bytes <size>', CHUNK_HELP, (text) => wholeNumber(text, LEAST_CHUNK_BYTES))
    .action(async ({ server = [], set = [], chunkBytes, ...options }: ServeOptions) => {
      if (server.length + set.length === 0 || words.length > 0)
        throw refuse('Name what to serve, with --server NAME or --set NAME.');
      const run = await start(options);
      const servers = await Promise.all(server.map((name) => serverCalled(run.app, name)));
      status = await serve(run, await openingsOf(run.app, servers, set), chunkBytes);
    });

  await program.parseAsync(args, { from: 'user' });
  return status;
}

/** The first exit status is kept, since later failures are only effects of shutting down. */
async function end(status: number): Promise<void> {
  if (stopping.signal.aborted) return;
  stopping.abort();
  await running?.dispose();
  process.stderr.write('', () => process.exit(status));
}

function statusOf(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.done : EXIT.failed;
  if (!(stopping.signal.aborted && isFailure(error))) say(`mcp-resources: ${explanationOf(error)}`);
  return EXIT.failed;
}

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
  const status = 128 + constants.signals[signal];
  // A second one does not wait: the exit kills what is left of the server.
  process.on(signal, () => (stopping.signal.aborted ? process.exit(status) : void end(status)));
}
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // A reader such as `head` has closed the pipe. The work ends with its next step, and keeps its status.
  if (error.code === 'EPIPE') return;
  say(`mcp-resources: Could not write the output. ${error.message}`);
  void end(EXIT.failed);
});
// With stderr gone there is nobody to tell.
process.stderr.on('error', () => undefined);
// The application's own timers do not keep a process alive.
setInterval(() => undefined, 60_000);

const args = process.argv.slice(2);
const dashes = args.includes('--') ? args.indexOf('--') : args.length;
void perform(args.slice(0, dashes), args.slice(dashes + 1))
  .catch(statusOf)
  .then(end);
