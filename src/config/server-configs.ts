import type { ConfiguredAddress, ConfiguredServer } from '../base/configured-server';
import { digestOf } from '../base/json-digest';
import { maskedCommandLine } from './command-line';
import { masked } from './credentials';
import { type Definition, mapDefinition, referencesIn } from './definition';
import { parseEntry, type ServerEntry } from './entry';
import type { ConfigFile } from './files';
import type { Folder } from './machine';
import type { NamedEntry, Reading } from './reading';
import { textOf } from './interpolation';
import { FORMATS } from './formats';

/** A server of the tree together with what it takes to start it. */
export interface ServerConfig {
  readonly server: ConfiguredServer;
  /** Undefined where the file or the entry is broken. */
  readonly entry?: ServerEntry;
  /** The workspace folder that it belongs to. */
  readonly folder?: Folder;
}

const OWN_SERVE =
  /(?:^|[\s\\/])(?:mcp-resources(?:\.c(?:md|js))?|mcp-resource-browser(?:@\S+|\S{0,99}[\\/]dist[\\/]cli\.js)?)["']? serve(?: |$)/;
const ADDRESS_SETTING = /(?:url|host)$/i;
const MAX_SUMMARY_LENGTH = 500;

export function idOf(key: string, identity: unknown): string {
  return `${key}#${digestOf(identity).slice(0, 12)}`;
}

/** What a definition means, whichever way its format spells variables and whichever transport it tries first. */
export function meaningOf({ definition, inputs }: ServerEntry): unknown {
  const meaning = mapDefinition(definition, (template) =>
    template.map((part) =>
      typeof part === 'string' ? part : [part.kind, part.name, 'fallback' in part ? part.fallback : undefined],
    ),
  );
  return [{ ...meaning, transport: undefined }, inputs];
}

function summaryOf(written: Definition<string>): string {
  const summary =
    written.transport === 'stdio' ? maskedCommandLine([written.command, ...written.args]) : masked(written.url);
  return summary.length > MAX_SUMMARY_LENGTH ? `${summary.slice(0, MAX_SUMMARY_LENGTH)}…` : summary;
}

function addressIn(setting: string, value: string): ConfiguredAddress[] {
  const isNamed = ADDRESS_SETTING.test(setting);
  const whole = isNamed && /^[\w.-]+(?::\d+)?$/.test(value) ? `https://${value}` : value;
  if (!/^https?:\/\/[^$%{]+$/i.test(whole) || !URL.canParse(whole)) return isNamed ? [{ setting }] : [];
  const { origin, pathname } = new URL(whole);
  return [{ setting, url: origin + pathname }];
}

/** The web addresses in a server's environment, arguments, headers and own address. */
function addressesIn(written: Definition<string>): ConfiguredAddress[] {
  if (written.transport !== 'stdio') {
    return Object.entries({ ...written.headers, '': written.url }).flatMap(([name, value]) => addressIn(name, value));
  }
  const inArguments = written.args.flatMap((argument, index) => {
    const [, name, value] = /^([\w-]+)=(.*)/.exec(argument) ?? [];
    return addressIn(name ?? /^-.*/.exec(written.args[index - 1] ?? '')?.[0] ?? '', value ?? argument);
  });
  return [...Object.entries(written.env).flatMap(([name, value]) => addressIn(name, value ?? '')), ...inArguments];
}

function variablesOf(definition: Definition): string[] {
  const named = referencesIn(definition).flatMap(({ kind, name }) => (kind === 'env' ? name : []));
  return [...new Set([...named, ...(definition.transport === 'stdio' ? definition.inherits : [])])];
}

/** The user's switches for a client also hold for its project files, but not the other way round. */
function governs(switches: ConfigFile, file: ConfigFile): boolean {
  if (switches.folder && file.folder && switches.folder.path !== file.folder.path) return false;
  if (switches === file || switches.formats[0].alsoSwitches === file.source) return true;
  return switches.source === file.source && switches.scope === 'user';
}

function offSwitch(name: string, entry: ServerEntry, own: Reading, all: readonly Reading[]): string | undefined {
  if (entry.switchedOffBy) return `"${entry.switchedOffBy}" in ${own.file.path}`;
  for (const { file, switchedOffBy } of all) {
    const setting = governs(file, own.file) && switchedOffBy?.(name, own.file.source);
    if (setting) return `"${setting}" in ${file.path}`;
  }
  return undefined;
}

function entryConfig(named: NamedEntry, reading: Reading, all: readonly Reading[]): ServerConfig {
  const { slug, path, scope, label, folder } = reading.file;
  const { name, line } = named;
  const key = `${slug}/${name.replace(/[%#\p{Cc}]/gu, encodeURIComponent)}`;
  const common = { key, name, scope, source: label, locations: [{ file: path, line }] };
  if ('problem' in named) {
    const unusable = { reason: 'broken-entry', message: named.problem } as const;
    return { server: { ...common, id: idOf(key, path), summary: '', unusable } };
  }
  const { entry } = named;
  const id = idOf(key, [path, folder?.path, entry.definition.transport, meaningOf(entry)]);
  const off = offSwitch(name, entry, reading, all);
  const unusable = off && {
    unusable: { reason: 'disabled', message: `Switched off by ${off}. Change that to use it.` } as const,
  };
  const inputIds = Object.entries(entry.inputs).flatMap(([id, { type }]) => (type === 'command' ? [] : id));
  const variables = variablesOf(entry.definition);
  const devWatch = entry.watch && { patterns: entry.watch, folder: folder?.path };
  const written = mapDefinition(entry.definition, textOf);
  const summary = summaryOf(written);
  const addresses = addressesIn(written);
  return { entry, folder, server: { ...common, id, summary, addresses, inputIds, variables, devWatch, ...unusable } };
}

/** `mcp-resources serve` only passes on other servers, and would start itself again and again. */
function isOurOwn(named: NamedEntry): boolean {
  if ('problem' in named) return false;
  const written = mapDefinition(named.entry.definition, textOf);
  return written.transport === 'stdio' && OWN_SERVE.test([written.command, ...written.args].join(' '));
}

function configsOfFile(reading: Reading, all: readonly Reading[]): ServerConfig[] {
  const { file, problem, entries } = reading;
  const configs = entries.filter((named) => !isOurOwn(named)).map((named) => entryConfig(named, reading, all));
  if (!problem) return configs;
  const kept = configs.length > 0 ? ' Until then, its servers stay as they were.' : '';
  // With the slash, the key of Cursor's broken file is not the name of a server called "cursor".
  const key = `${file.slug}/`;
  const server: ConfiguredServer = {
    key,
    id: idOf(key, file.path),
    name: file.path.replace(/^.*[/\\]/s, ''),
    scope: file.scope,
    source: file.label,
    locations: [{ file: file.path, line: problem.line }],
    summary: file.path,
    unusable: { reason: 'broken-file', message: problem.message + kept },
  };
  return [{ server }, ...configs];
}

/** Equal for rows that are one server. The scope is part of it, so that trust never passes between scopes. */
function samenessOf({ server, entry, folder }: ServerConfig): string {
  if (entry) return digestOf([server.name, server.scope, folder?.path, meaningOf(entry)]);
  return server.unusable?.reason === 'broken-file' ? server.summary : server.key;
}

function merge(first: ServerConfig, second: ServerConfig): ServerConfig {
  if (!first.entry) return second;
  const isSecondInForce = first.server.unusable && !second.server.unusable;
  const inForce = isSecondInForce ? second : first;
  const other = isSecondInForce ? first.server : second.server;
  const { locations, otherKeys = [] } = inForce.server;
  return {
    ...inForce,
    server: {
      ...inForce.server,
      devWatch: inForce.server.devWatch ?? other.devWatch,
      locations: [...locations, ...other.locations],
      otherKeys: [...otherKeys, other.key, ...(other.otherKeys ?? [])],
    },
  };
}

export function serverConfigsOf(readings: readonly Reading[]): ServerConfig[] {
  const configs = new Map<string, ServerConfig>();
  for (const config of readings.flatMap((reading) => configsOfFile(reading, readings))) {
    const sameness = samenessOf(config);
    const earlier = configs.get(sameness);
    configs.set(sameness, earlier ? merge(earlier, config) : config);
  }
  return [...configs.values()];
}

/** The bundled server, run by the editor's own executable so that it needs nothing installed. */
export function sampleConfig(executable: string, script: string): ServerConfig {
  // This format has no variables, and starts a server in the home folder.
  const context = { format: FORMATS.claudeDesktop, platform: process.platform, inputs: [] };
  return {
    server: {
      key: 'sample',
      id: idOf('sample', 'bundled'),
      name: 'sample',
      scope: 'sample',
      source: 'Bundled',
      locations: [],
      summary: 'The sample server that comes with the extension',
    },
    entry: parseEntry({ command: executable, args: [script], env: { ELECTRON_RUN_AS_NODE: '1' } }, context),
  };
}
