import { referencesIn } from './definition';
import type { ServerConfig } from './server-configs';
import type { Surroundings } from './starting/variables';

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
