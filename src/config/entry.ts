import { splitCommandLine } from './command-line';
import { mapValues, referencesIn, type Definition, type Endpoint, type Program } from './definition';
import { parseEntryFields, parseInput, parseOAuthFields, type EntryFields, type Input } from './entry-schema';
import { Fault } from '../base/fields';
import type { Format } from './formats';
import { parsePathTemplate, parseTemplate, type Reference, type Template } from './interpolation';

/** One sound server entry of a file. */
export interface ServerEntry {
  readonly format: Format;
  readonly definition: Definition;
  /** The inputs that the definition uses, by id. */
  readonly inputs: Readonly<Record<string, Input>>;
  /** The field that switches it off, if one does. */
  readonly switchedOffBy?: string;
  /** The patterns of `dev.watch`. They are no part of the definition, since they change nothing that runs. */
  readonly watch?: readonly string[] | undefined;
}

export interface EntryContext {
  readonly format: Format;
  readonly platform: NodeJS.Platform;
  /** The file's `inputs`, unchecked. */
  readonly inputs: unknown;
}

function variable(name: string, whenUnset: 'empty' | 'fail'): Reference {
  return { kind: 'env', name, written: `\${${name}}`, whenUnset };
}

function programOf(fields: EntryFields, { format, platform }: EntryContext): Program<Template> {
  if (!fields.command) throw new Fault('this server needs a "command" to run, or a "url" to connect to');
  const path = (text: string): Template => parsePathTemplate(text, format.variables);
  const holdsArguments = format.splitsCommand && /^[\w.-]+ /.test(fields.command);
  const [command = '', ...args] = holdsArguments ? splitCommandLine(fields.command, platform) : [fields.command];
  const { spellings, whenUnset } = format.envVariables ?? format.variables;
  const onWindows = platform === 'win32' ? (format.envVariables?.onWindows ?? []) : [];
  const envSyntax = { spellings: [...spellings, ...onWindows], whenUnset };
  return {
    transport: 'stdio',
    command: path(command),
    args: [...args, ...fields.args].map(path),
    cwd: fields.cwd ? path(fields.cwd) : undefined,
    env: mapValues(fields.env, (value) => (value === null ? null : parseTemplate(value, envSyntax))),
    inherits: fields.env_vars,
    envFile: fields.envFile ? path(fields.envFile) : undefined,
    sandboxed: fields.sandboxEnabled,
  };
}

function oauthOf(entry: unknown, fields: EntryFields, format: Format): Endpoint<Template>['oauth'] {
  if (!format.oauthField) return undefined;
  const own = parseOAuthFields(entry, format.oauthField);
  const oauth = { ...own, scopes: own.scopes ?? fields.scopes, resource: fields.oauth_resource };
  if (!oauth.clientId && !oauth.scopes && !oauth.callbackPort && !oauth.redirectUri && !oauth.resource)
    return undefined;
  const template = (text?: string): Template | undefined => (text ? parseTemplate(text, format.variables) : undefined);
  return { ...oauth, clientId: template(own.clientId), clientSecret: template(own.clientSecret) };
}

function endpointOf(entry: unknown, fields: EntryFields, format: Format): Endpoint<Template> {
  const url = fields.httpUrl ?? fields.url ?? fields.serverUrl;
  if (!url) throw new Fault('this server needs a "url" to connect to, or a "command" to run');
  const token = fields.bearer_token_env_var;
  const type = fields.httpUrl ? 'http' : (fields.type ?? fields.transportType ?? format.untypedAddress);
  return {
    transport: type === 'sse' ? 'sse' : 'http',
    url: parseTemplate(url, format.variables),
    headers: {
      ...mapValues({ ...fields.http_headers, ...fields.headers }, (value) => parseTemplate(value, format.variables)),
      ...mapValues(fields.env_http_headers, (name) => [variable(name, 'empty')]),
      ...(token && { Authorization: ['Bearer ', variable(token, 'fail')] }),
    },
    headersHelper: format.helperField && fields[format.helperField],
    oauth: oauthOf(entry, fields, format),
  };
}

function offFieldOf({ disabled, enabled }: EntryFields): string | undefined {
  if (disabled) return 'disabled';
  return enabled === false ? 'enabled' : undefined;
}

/** Throws a `Fault` for an entry that cannot be started as it is written. */
export function parseEntry(entry: unknown, context: EntryContext): ServerEntry {
  const { format } = context;
  const fields = parseEntryFields(entry);
  const type = fields.type ?? fields.transportType ?? (fields.command ? 'stdio' : 'http');
  const definition = type === 'stdio' ? programOf(fields, context) : endpointOf(entry, fields, format);
  const inputIds = referencesIn(definition).flatMap(({ kind, name }) => (kind === 'input' ? name : []));
  return {
    format,
    definition,
    inputs: Object.fromEntries(inputIds.map((id) => [id, parseInput(context.inputs, id)])),
    switchedOffBy: offFieldOf(fields),
    watch: fields.dev?.watch,
  };
}
