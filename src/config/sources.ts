import { FORMATS, type Format } from './formats';
import { baseFolder, type Machine, pathsOf, type Workspace } from './machine';

/** Where desktop programs keep their settings. */
export function appDataOf(machine: Machine): string {
  const inHome = (folder: string): string => pathsOf(machine).join(machine.home, folder);
  if (machine.platform === 'win32') return baseFolder(machine, 'APPDATA', inHome('AppData/Roaming'));
  if (machine.platform === 'darwin') return inHome('Library/Application Support');
  return baseFolder(machine, 'XDG_CONFIG_HOME', inHome('.config'));
}

/** The folders that other paths start from, on Linux, macOS and Windows. */
// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- its keys are the type `Base`
export function basesOf(machine: Machine, workspace: Workspace, editorFolder: string) {
  const { home, platform } = machine;
  const join = (...parts: string[]): string => pathsOf(machine).join(...parts);
  const named = (variable: string, otherwise: string): string => baseFolder(machine, variable, otherwise);
  const appData = appDataOf(machine);
  const xdg = named('XDG_CONFIG_HOME', join(home, '.config'));
  const packages = join(named('LOCALAPPDATA', join(home, 'AppData/Local')), 'Packages');
  const cline = named('CLINE_DIR', join(home, '.cline'));
  const clineData = named('CLINE_DATA_DIR', join(cline, 'data'));
  return {
    workspaceFile: workspace.file,
    editor: editorFolder,
    home,
    appData,
    xdg,
    copilot: named('COPILOT_HOME', join(home, '.copilot')),
    claude: named('CLAUDE_CONFIG_DIR', home),
    claudeFolder: named('CLAUDE_CONFIG_DIR', join(home, '.claude')),
    claudePackage: platform === 'win32' ? join(packages, 'Claude_pzs8sxrjxfjjc/LocalCache/Roaming') : undefined,
    gemini: named('GEMINI_CLI_HOME', home),
    zed: platform === 'win32' ? join(appData, 'Zed') : join(xdg, 'zed'),
    devin: join(platform === 'win32' ? appData : xdg, 'devin'),
    cline,
    clineFile: named('CLINE_MCP_SETTINGS_PATH', join(clineData, 'settings/cline_mcp_settings.json')),
    codex: named('CODEX_HOME', join(home, '.codex')),
  };
}

type Base = 'folder' | keyof ReturnType<typeof basesOf>;

export interface FileLocation {
  /** Begins the keys of its servers. Users' settings hold it, so it must not change. */
  readonly slug: string;
  readonly label: string;
  readonly base: Base;
  readonly path: string;
  /** `path` is a folder, and each JSON or YAML file in it counts. */
  readonly isFolder?: boolean;
  /** The first that finds its section in the file applies. */
  readonly formats: readonly [Format, ...Format[]];
  /** Keys that lead to the part of the file that is about MCP. */
  readonly within?: readonly string[];
  /** That part has a section for each project, under the project's path. */
  readonly byProject?: boolean;
  /** For a file that its client fills with much else, in place of the usual limit. */
  readonly maxMegabytes?: number;
}

export interface ConfigSource {
  /** Its key in the setting `mcpResources.sources`. */
  readonly id: string;
  readonly label: string;
  readonly places: readonly FileLocation[];
}

const { vscode, portable, copilot, claudeCode, claudeDesktop, cursor, windsurf, gemini, geminiSwitches, cline, codex } =
  FORMATS;
const { claudeProject, claudeSettings, zed, openCode, kiro, roo, amazonQ } = FORMATS;
const CLAUDE_FILE = { base: 'claude', path: '.claude.json', formats: [claudeCode], maxMegabytes: 32 } as const;
const ROO_FILE = 'globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json';
const CLINE_EXTENSION_FILE = 'globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json';

/** In the order of the tree. Of several files with one definition, the first is in force. */
// prettier-ignore
export const SOURCES: readonly ConfigSource[] = [
  { id: 'workspace', label: 'VS Code: .vscode/mcp.json and the workspace file', places: [
    { slug: 'workspace', label: 'Workspace', base: 'folder', path: '.vscode/mcp.json', formats: [vscode] },
    { slug: 'workspace-file', label: 'Workspace file', base: 'workspaceFile', path: '', formats: [vscode], within: ['settings', 'mcp'] },
  ] },
  { id: 'portable', label: '.mcp.json in a workspace folder (Copilot, Claude Code)', places: [
    { slug: 'portable', label: 'Workspace, .mcp.json', base: 'folder', path: '.mcp.json', formats: [portable, vscode] },
  ] },
  { id: 'user', label: 'VS Code: the user’s mcp.json', places: [
    { slug: 'user', label: 'User', base: 'editor', path: 'mcp.json', formats: [vscode] },
  ] },
  { id: 'copilot', label: 'Copilot', places: [
    { slug: 'copilot', label: 'Copilot', base: 'copilot', path: 'mcp-config.json', formats: [copilot] },
    { slug: 'copilot-workspace', label: 'Copilot, workspace', base: 'folder', path: '.github/mcp.json', formats: [copilot] },
  ] },
  { id: 'claudeCode', label: 'Claude Code', places: [
    { slug: 'claude-code-local', label: 'Claude Code, local', ...CLAUDE_FILE, formats: [claudeProject], within: ['projects'], byProject: true },
    { slug: 'claude-code', label: 'Claude Code', ...CLAUDE_FILE },
    { slug: 'claude-settings', label: 'Claude Code', base: 'claudeFolder', path: 'settings.json', formats: [claudeSettings] },
    { slug: 'claude-settings-workspace', label: 'Claude Code, workspace', base: 'folder', path: '.claude/settings.json', formats: [claudeSettings] },
    { slug: 'claude-settings-local', label: 'Claude Code, local', base: 'folder', path: '.claude/settings.local.json', formats: [claudeSettings] },
  ] },
  { id: 'claudeDesktop', label: 'Claude Desktop', places: [
    { slug: 'claude-desktop', label: 'Claude Desktop', base: 'appData', path: 'Claude/claude_desktop_config.json', formats: [claudeDesktop] },
    { slug: 'claude-desktop-package', label: 'Claude Desktop', base: 'claudePackage', path: 'Claude/claude_desktop_config.json', formats: [claudeDesktop] },
  ] },
  { id: 'cursor', label: 'Cursor', places: [
    { slug: 'cursor-workspace', label: 'Cursor, workspace', base: 'folder', path: '.cursor/mcp.json', formats: [cursor] },
    { slug: 'cursor', label: 'Cursor', base: 'home', path: '.cursor/mcp.json', formats: [cursor] },
  ] },
  { id: 'windsurf', label: 'Windsurf and Devin Desktop', places: [
    { slug: 'devin-local', label: 'Devin, local', base: 'folder', path: '.devin/mcp_config.local.json', formats: [windsurf] },
    { slug: 'devin-workspace', label: 'Devin, workspace', base: 'folder', path: '.devin/mcp_config.json', formats: [windsurf] },
    { slug: 'windsurf', label: 'Windsurf', base: 'home', path: '.codeium/windsurf/mcp_config.json', formats: [windsurf] },
    { slug: 'devin', label: 'Devin', base: 'devin', path: 'mcp_config.json', formats: [windsurf] },
  ] },
  { id: 'gemini', label: 'Gemini CLI', places: [
    { slug: 'gemini-workspace', label: 'Gemini CLI, workspace', base: 'folder', path: '.gemini/settings.json', formats: [gemini] },
    { slug: 'gemini', label: 'Gemini CLI', base: 'gemini', path: '.gemini/settings.json', formats: [gemini] },
    { slug: 'gemini-switches', label: 'Gemini CLI', base: 'gemini', path: '.gemini/mcp-server-enablement.json', formats: [geminiSwitches] },
  ] },
  { id: 'cline', label: 'Cline', places: [
    { slug: 'cline', label: 'Cline', base: 'clineFile', path: '', formats: [cline] },
    { slug: 'cline-cli', label: 'Cline', base: 'cline', path: 'mcp.json', formats: [cline] },
    { slug: 'cline-extension', label: 'Cline', base: 'editor', path: CLINE_EXTENSION_FILE, formats: [cline] },
  ] },
  { id: 'codex', label: 'Codex', places: [
    { slug: 'codex-workspace', label: 'Codex, workspace', base: 'folder', path: '.codex/config.toml', formats: [codex] },
    { slug: 'codex', label: 'Codex', base: 'codex', path: 'config.toml', formats: [codex] },
  ] },
  { id: 'zed', label: 'Zed', places: [
    { slug: 'zed-workspace', label: 'Zed, workspace', base: 'folder', path: '.zed/settings.json', formats: [zed] },
    { slug: 'zed', label: 'Zed', base: 'zed', path: 'settings.json', formats: [zed] },
  ] },
  { id: 'openCode', label: 'OpenCode', places: [
    { slug: 'opencode-workspace', label: 'OpenCode, workspace', base: 'folder', path: 'opencode.json', formats: [openCode] },
    { slug: 'opencode-workspace-jsonc', label: 'OpenCode, workspace', base: 'folder', path: 'opencode.jsonc', formats: [openCode] },
    { slug: 'opencode-folder', label: 'OpenCode, workspace', base: 'folder', path: '.opencode/opencode.json', formats: [openCode] },
    { slug: 'opencode-folder-jsonc', label: 'OpenCode, workspace', base: 'folder', path: '.opencode/opencode.jsonc', formats: [openCode] },
    { slug: 'opencode', label: 'OpenCode', base: 'xdg', path: 'opencode/opencode.json', formats: [openCode] },
    { slug: 'opencode-jsonc', label: 'OpenCode', base: 'xdg', path: 'opencode/opencode.jsonc', formats: [openCode] },
  ] },
  { id: 'kiro', label: 'Kiro', places: [
    { slug: 'kiro-workspace', label: 'Kiro, workspace', base: 'folder', path: '.kiro/settings/mcp.json', formats: [kiro] },
    { slug: 'kiro', label: 'Kiro', base: 'home', path: '.kiro/settings/mcp.json', formats: [kiro] },
  ] },
  { id: 'roo', label: 'Roo Code', places: [
    { slug: 'roo-workspace', label: 'Roo Code, workspace', base: 'folder', path: '.roo/mcp.json', formats: [roo] },
    { slug: 'roo', label: 'Roo Code', base: 'editor', path: ROO_FILE, formats: [roo] },
  ] },
  { id: 'amazonQ', label: 'Amazon Q', places: [
    { slug: 'amazon-q-workspace', label: 'Amazon Q, workspace', base: 'folder', path: '.amazonq/agents/default.json', formats: [amazonQ] },
    { slug: 'amazon-q-workspace-mcp', label: 'Amazon Q, workspace', base: 'folder', path: '.amazonq/mcp.json', formats: [amazonQ] },
    { slug: 'amazon-q-workspace-cli', label: 'Amazon Q, workspace', base: 'folder', path: '.amazonq/cli-agents', isFolder: true, formats: [amazonQ] },
    { slug: 'amazon-q', label: 'Amazon Q', base: 'home', path: '.aws/amazonq/agents/default.json', formats: [amazonQ] },
    { slug: 'amazon-q-mcp', label: 'Amazon Q', base: 'home', path: '.aws/amazonq/mcp.json', formats: [amazonQ] },
    { slug: 'amazon-q-cli', label: 'Amazon Q', base: 'home', path: '.aws/amazonq/cli-agents', isFolder: true, formats: [amazonQ] },
  ] },
  { id: 'continue', label: 'Continue', places: [
    { slug: 'continue-workspace', label: 'Continue, workspace', base: 'folder', path: '.continue/mcpServers', isFolder: true, formats: [FORMATS.continue] },
    { slug: 'continue', label: 'Continue', base: 'home', path: '.continue/mcpServers', isFolder: true, formats: [FORMATS.continue] },
    { slug: 'continue-config', label: 'Continue', base: 'home', path: '.continue/config.yaml', formats: [FORMATS.continue] },
  ] },
];
