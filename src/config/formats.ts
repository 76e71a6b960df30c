import { valueAt } from '../base/fields';
import { detectSecrets } from '../secrets/detector';
import { isSecretName } from '../secrets/secret-names';
import { SPELLING, type VariableSyntax } from './interpolation';

/** Whether a server gets this one of the editor's variables without asking for it. */
type Inheritance = (name: string, value: string, platform: NodeJS.Platform) => boolean;

const CODEX_UNIX = new Set(
  'HOME LOGNAME PATH SHELL USER LANG LC_ALL TERM TMPDIR TZ __CF_USER_TEXT_ENCODING'.split(' '),
);
const CODEX_WINDOWS = new Set(
  `PATH PATHEXT COMSPEC SHELL SYSTEMROOT SYSTEMDRIVE USERNAME USERDOMAIN USERPROFILE HOMEDRIVE HOMEPATH PROGRAMFILES
  PROGRAMFILES(X86) PROGRAMW6432 PROGRAMDATA LOCALAPPDATA APPDATA TEMP TMP TMPDIR POWERSHELL PWSH`.split(/\s+/),
);
const GEMINI_WORDS = /TOKEN|SECRET|PASSW(?:OR)?D|KEY|AUTH|CRED(?:S|ENTIAL)|PRIVATE|CERT/i;
const GEMINI_NAMES = new Set(
  `DATABASE_URL DB_URI CONNECTION_STRING CLIENT_ID AZURE_CLIENT_ID AZURE_TENANT_ID AWS_DEFAULT_REGION SLACK_WEBHOOK_URL
  TWILIO_ACCOUNT_SID GOOGLE_CLOUD_ACCOUNT GOOGLE_CLOUD_PROJECT FIREBASE_PROJECT_ID`.split(/\s+/),
);

/** The extension host runs with this one, and it would turn any Electron program into plain Node. */
export const asOutsideTheEditor: Inheritance = (name) => name.toUpperCase() !== 'ELECTRON_RUN_AS_NODE';

const asInCodex: Inheritance = (name, _value, platform) =>
  platform === 'win32' ? CODEX_WINDOWS.has(name.toUpperCase()) : CODEX_UNIX.has(name);

const asInGemini: Inheritance = (name, value, platform) => {
  if (name.startsWith('GEMINI_CLI_')) return true;
  if (GEMINI_WORDS.test(name) || GEMINI_NAMES.has(name.toUpperCase())) return false;
  // The working folder's variable reads like a password's.
  if (isSecretName(name) && name !== 'PWD') return false;
  const holdsCredential = value.includes('-----BEGIN ') || detectSecrets(value, { isWary: true }).length > 0;
  return !holdsCredential && asOutsideTheEditor(name, value, platform);
};

/** What sets one client's files apart. The names of fields do not clash, so `entry-schema.ts` knows them all. */
export interface Format {
  /** Keys that may hold the servers, with dots between those of a path. */
  readonly sections: readonly string[];
  /** The servers may also stand at the top of the file. */
  readonly sectionIsOptional?: boolean;
  /** The section may be a list of servers that each have a `name`. */
  readonly sectionMayBeList?: boolean;
  /** An entry without a command or an address is about a server that the client brings itself. */
  readonly hasBuiltInServers?: boolean;
  readonly variables: VariableSyntax;
  /** Files that fill variables which are not set, under the project and then under the home folder. */
  readonly envFiles?: { readonly names: readonly string[]; readonly homeVariable?: string };
  /** The variable in which the client names the project's folder. */
  readonly projectVariable?: string;
  /** Where the values of `env` have rules of their own, with further spellings on Windows. */
  readonly envVariables?: VariableSyntax & { readonly onWindows: readonly RegExp[] };
  /** What to try first for an address without a type; otherwise Streamable HTTP. */
  readonly untypedAddress?: 'sse';
  /** The field with a pre-registered OAuth client. */
  readonly oauthField?: 'oauth' | 'auth';
  /** The field with a command that prints headers. */
  readonly helperField?: 'headersHelper' | 'http_headers_helper';
  /** `command` may hold the arguments too. */
  readonly splitsCommand?: boolean;
  /** Servers start in the home folder rather than in the workspace's. */
  readonly startsAtHome?: boolean;
  /** A `PATH` in `env` extends the inherited one. */
  readonly appendsPath?: boolean;
  /** Which of the editor's variables reach a server whose entry does not name them; otherwise all but the editor's own. */
  readonly inherits?: Inheritance;
  /** The setting outside a server's entry that switches it off, if one does. `source` is that of the server. */
  readonly switchedOffBy?: (settings: unknown, name: string, source: string) => string | undefined;
  /** A source besides its own whose servers those settings reach. */
  readonly alsoSwitches?: string;
}

const { prefixedEnv, bracedEnv, bareEnv, percentEnv, place, editor, prefixedFile, openCode, continueSecret } = SPELLING;
const sections = ['mcpServers'];
const none: VariableSyntax = { spellings: [], whenUnset: 'keep' };

function geminiList(settings: unknown, name: string): string | undefined {
  const holdsName = (list: unknown): boolean | undefined =>
    Array.isArray(list)
      ? list.some((item) => typeof item === 'string' && item.toLowerCase() === name.toLowerCase())
      : undefined;
  if (holdsName(valueAt(settings, 'mcp', 'excluded'))) return 'mcp.excluded';
  return holdsName(valueAt(settings, 'mcp', 'allowed')) === false ? 'mcp.allowed' : undefined;
}

function claudeList(settings: unknown, name: string, source: string): string | undefined {
  const keys = source === 'portable' ? ['disabledMcpjsonServers', 'disabledMcpServers'] : ['disabledMcpServers'];
  return keys.find((key) => [valueAt(settings, key)].flat().includes(name));
}

const claudeCode = {
  sections,
  variables: { spellings: [bracedEnv], whenUnset: 'keep' },
  projectVariable: 'CLAUDE_PROJECT_DIR',
  oauthField: 'oauth',
  helperField: 'headersHelper',
} as const satisfies Format;
const claudeSwitches = { switchedOffBy: claudeList, alsoSwitches: 'portable' };

export const FORMATS = {
  vscode: {
    sections: ['servers', ...sections],
    variables: { spellings: [prefixedEnv, place, editor], whenUnset: 'empty' },
    oauthField: 'oauth',
    appendsPath: true,
    inherits: () => true,
  },
  portable: { ...claudeCode, sectionIsOptional: true },
  copilot: { sections, variables: { spellings: [bracedEnv, bareEnv], whenUnset: 'keep' }, oauthField: 'oauth' },
  claudeCode,
  claudeProject: { ...claudeCode, ...claudeSwitches },
  claudeSettings: { sections: [], variables: none, ...claudeSwitches },
  claudeDesktop: { sections, variables: none, startsAtHome: true },
  cursor: {
    sections,
    variables: { spellings: [prefixedEnv, place], whenUnset: 'empty' },
    oauthField: 'auth',
    splitsCommand: true,
  },
  windsurf: { sections, variables: { spellings: [prefixedEnv, prefixedFile], whenUnset: 'empty' } },
  gemini: {
    sections,
    variables: { spellings: [bracedEnv, bareEnv], whenUnset: 'keep' },
    envVariables: { spellings: [bracedEnv, bareEnv], onWindows: [percentEnv], whenUnset: 'empty' },
    oauthField: 'oauth',
    envFiles: { names: ['.gemini/.env', '.env'], homeVariable: 'GEMINI_CLI_HOME' },
    inherits: asInGemini,
    switchedOffBy: geminiList,
  },
  geminiSwitches: {
    sections: [],
    variables: none,
    switchedOffBy: (settings, name) => (valueAt(settings, name, 'enabled') === false ? 'enabled' : undefined),
  },
  cline: { sections, variables: { spellings: [prefixedEnv], whenUnset: 'keep' }, untypedAddress: 'sse' },
  codex: {
    sections: ['mcp_servers'],
    variables: none,
    oauthField: 'oauth',
    helperField: 'http_headers_helper',
    inherits: asInCodex,
  },
  zed: { sections: ['context_servers'], variables: none, oauthField: 'oauth', hasBuiltInServers: true },
  openCode: {
    sections: ['mcp.servers', 'mcp'],
    variables: { spellings: [openCode], whenUnset: 'empty' },
    oauthField: 'oauth',
    hasBuiltInServers: true,
  },
  kiro: { sections, variables: { spellings: [bracedEnv, prefixedEnv], whenUnset: 'keep' }, oauthField: 'oauth' },
  roo: { sections, variables: { spellings: [prefixedEnv, place], whenUnset: 'keep' } },
  amazonQ: { sections, variables: { spellings: [prefixedEnv], whenUnset: 'keep' }, oauthField: 'oauth' },
  continue: {
    sections,
    sectionMayBeList: true,
    hasBuiltInServers: true,
    variables: { spellings: [continueSecret, bracedEnv], whenUnset: 'keep' },
    envFiles: { names: ['.env', '.continue/.env'] },
  },
} as const satisfies Record<string, Format>;
