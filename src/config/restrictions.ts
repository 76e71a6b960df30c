import { referencesIn } from './definition';
import type { ServerConfig } from './server-configs';

export interface Restrictions {
  readonly trusted: boolean;
  /** The values of `chat.mcp.access` that apply. The strictest holds, so a workspace cannot lift the user's. */
  readonly access: readonly unknown[];
  /** The value of `chat.customizations.strictPluginOnlyCustomization`. */
  readonly pluginsOnly?: unknown;
}

function needsWorkspace({ server, entry, folder }: ServerConfig): boolean {
  if (server.scope === 'workspace' || folder) return true;
  return !!entry && referencesIn(entry.definition).some(({ kind }) => kind === 'folder' || kind === 'folderName');
}

function obstacleTo(config: ServerConfig, { trusted, access, pluginsOnly }: Restrictions): string | undefined {
  if (pluginsOnly === true) {
    return 'Only plugins may bring servers, by the policy "chat.customizations.strictPluginOnlyCustomization". Ask your administrator.';
  }
  if (access.includes('none')) return 'MCP servers are switched off by the setting "chat.mcp.access".';
  if (access.includes('registry')) {
    return 'The setting "chat.mcp.access" allows only servers from a registry, and extensions cannot check which those are.';
  }
  if (trusted || !needsWorkspace(config)) return undefined;
  return 'The workspace is not trusted, and this server depends on it. Run "Manage Workspace Trust" to use it.';
}

/** Blocks a row that the editor's own switches forbid. */
export function restrict(config: ServerConfig, restrictions: Restrictions): ServerConfig {
  const message = config.server.unusable ? undefined : obstacleTo(config, restrictions);
  return message ? { ...config, server: { ...config.server, unusable: { reason: 'disabled', message } } } : config;
}
