import * as z from 'zod';
import { Failure } from '../../base/failure';
import { type Definition, mapDefinition, referencesIn } from '../definition';
import { textOf } from '../interpolation';
import type { SettingsSource } from '../settings';
import type { ServerConfig } from '../server-configs';
import type { Surroundings } from './variables';

const rule = z.object({
  serverName: z.string().optional(),
  serverUrl: z.string().optional(),
  serverCommand: z.array(z.string()).optional(),
});
const rules = z.array(rule.catch({})).optional().catch(undefined);

/** The lists in force. With `allowManagedServersOnly`, no one but the organisation can allow, and anyone can deny. */
function listsInForce(settings: SettingsSource): { allowed: unknown; denied: unknown } {
  if (settings.get('chat.mcp.allowManagedServersOnly') !== true) {
    return { allowed: settings.get('chat.mcp.allowedServers'), denied: settings.get('chat.mcp.deniedServers') };
  }
  const [managed] = settings.getByScope('chat.mcp.allowedServers');
  const denied = settings.getByScope('chat.mcp.deniedServers').filter(Array.isArray).flat();
  return { allowed: Array.isArray(managed) ? managed : [], denied };
}

/** In the host a `*` stays within the host; after it, it matches anything. */
function matchesAddress(pattern: string, address: string): boolean {
  if (!URL.canParse(address)) return false;
  const { protocol, host, pathname, search } = new URL(address);
  const [, origin = '', rest = ''] = /^((?:[^/]*\/\/)?[^/?#]*)([^#]*)/.exec(pattern) ?? [];
  const expand = (text: string, wildcard: string): string => text.replace(/[^\w*]/g, '\\$&').replaceAll('*', wildcard);
  const start = expand(origin.replace(protocol === 'https:' ? /:443$/ : /:80$/, '').replace(/:\*$/, ''), '[^/]*');
  const port = origin.endsWith(':*') ? '(?::\\d+)?' : '';
  return new RegExp(`^${start}${port}${expand(rest || '/', '.*')}$`, 'i').test(
    `${protocol}//${host}${pathname}${search}`,
  );
}

function matches(entry: z.output<typeof rule>, name: string, definition: Definition<string>): boolean {
  const { serverName, serverUrl, serverCommand } = entry;
  if (serverName) return serverName === name;
  if (definition.transport !== 'stdio') return !!serverUrl && matchesAddress(serverUrl, definition.url);
  return JSON.stringify(serverCommand) === JSON.stringify([definition.command, ...definition.args]);
}

/** Applies the lists with which an organisation limits MCP servers in VS Code, as far as `definition` is filled in. */
export function enforcePolicy(name: string, definition: Definition, settings: SettingsSource): void {
  const { allowed, denied } = listsInForce(settings);
  const filled = mapDefinition(definition, textOf);
  const isOn = (list: unknown): boolean | undefined => rules.parse(list)?.some((each) => matches(each, name, filled));
  const refuse = (key: string): Failure =>
    new Failure('denied', `The policy "chat.mcp.${key}" does not allow this server. Ask your administrator.`);
  if (isOn(denied)) throw refuse('deniedServers');
  if (referencesIn(definition).length === 0 && isOn(allowed) === false) throw refuse('allowedServers');
}

function needsWorkspace({ server, entry, folder }: ServerConfig): boolean {
  if (server.scope === 'workspace' || folder) return true;
  return !!entry && referencesIn(entry.definition).some(({ kind }) => kind === 'folder' || kind === 'folderName');
}

function obstacleTo(config: ServerConfig, { settings, workspace }: Surroundings): string | undefined {
  if (settings.get('chat.customizations.strictPluginOnlyCustomization') === true) {
    return 'Only plugins may bring servers, by the policy "chat.customizations.strictPluginOnlyCustomization". Ask your administrator.';
  }
  // The strictest holds, so a workspace cannot lift the user's.
  const access = [settings.get('chat.mcp.access'), settings.getOwn('chat.mcp.access')];
  if (access.includes('none')) return 'MCP servers are switched off by the setting "chat.mcp.access".';
  if (access.includes('registry')) {
    return 'The setting "chat.mcp.access" allows only servers from a registry, and extensions cannot check which those are.';
  }
  if (workspace.trusted || !needsWorkspace(config)) return undefined;
  return 'The workspace is not trusted, and this server depends on it. Run "Manage Workspace Trust" to use it.';
}

/** Blocks a row that the editor's own switches forbid. */
export function restrict(config: ServerConfig, surroundings: Surroundings): ServerConfig {
  const message = config.server.unusable ? undefined : obstacleTo(config, surroundings);
  return message ? { ...config, server: { ...config.server, unusable: { reason: 'disabled', message } } } : config;
}
