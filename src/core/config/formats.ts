import { valueAt } from './fields';
import { SPELLING, type VariableSyntax } from './interpolation';

/** What sets one client's files apart. The names of fields do not clash, so `entry-schema.ts` knows them all. */
export interface Format {
  /** Keys that may hold the servers. */
  readonly sections: readonly string[];
  /** The servers may also stand at the top of the file. */
  readonly sectionIsOptional?: boolean;
  readonly variables: VariableSyntax;
  /** Where the values of `env` have rules of their own, with further spellings on Windows. */
  readonly envVariables?: VariableSyntax & { readonly onWindows: readonly RegExp[] };
  /** What to try first for an address without a type; otherwise Streamable HTTP. */
  readonly untypedAddress?: 'sse';
  /** The field with a pre-registered OAuth client. */
  readonly oauthField?: 'oauth' | 'auth';
  readonly hasHeadersHelper?: boolean;
  /** `command` may hold the arguments too. */
  readonly splitsCommand?: boolean;
  /** Servers start in the home folder rather than in the workspace's. */
  readonly startsAtHome?: boolean;
  /** A `PATH` in `env` extends the inherited one. */
  readonly appendsPath?: boolean;
  /** Inherited variables that look like credentials reach a server only if its entry names them. */
  readonly withholdsSecrets?: boolean;
  /** The setting outside a server's entry that switches it off, if one does. */
  readonly switchedOffBy?: (settings: unknown, name: string) => string | undefined;
}

const { prefixedEnv, bracedEnv, bareEnv, percentEnv, place, editor } = SPELLING;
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

export const FORMATS = {
  vscode: {
    sections: ['servers', ...sections],
    variables: { spellings: [prefixedEnv, place, editor], whenUnset: 'empty' },
    oauthField: 'oauth',
    appendsPath: true,
  },
  portable: {
    sections,
    sectionIsOptional: true,
    variables: { spellings: [bracedEnv], whenUnset: 'keep' },
    oauthField: 'oauth',
    hasHeadersHelper: true,
  },
  copilot: { sections, variables: { spellings: [bracedEnv, bareEnv], whenUnset: 'keep' } },
  claudeCode: {
    sections,
    variables: { spellings: [bracedEnv], whenUnset: 'keep' },
    oauthField: 'oauth',
    hasHeadersHelper: true,
  },
  claudeDesktop: { sections, variables: none, startsAtHome: true },
  cursor: {
    sections,
    variables: { spellings: [prefixedEnv, place], whenUnset: 'empty' },
    oauthField: 'auth',
    splitsCommand: true,
  },
  windsurf: { sections, variables: { spellings: [prefixedEnv], whenUnset: 'empty' } },
  gemini: {
    sections,
    variables: { spellings: [bracedEnv, bareEnv], whenUnset: 'keep' },
    envVariables: { spellings: [bracedEnv, bareEnv], onWindows: [percentEnv], whenUnset: 'empty' },
    oauthField: 'oauth',
    withholdsSecrets: true,
    switchedOffBy: geminiList,
  },
  geminiSwitches: {
    sections: [],
    variables: none,
    switchedOffBy: (settings, name) => (valueAt(settings, name, 'enabled') === false ? 'enabled' : undefined),
  },
  cline: { sections, variables: { spellings: [prefixedEnv], whenUnset: 'keep' }, untypedAddress: 'sse' },
  codex: { sections: ['mcp_servers'], variables: none, oauthField: 'oauth', withholdsSecrets: true },
} as const satisfies Record<string, Format>;
