import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { splitCommandLine } from '../../config/command-line';
import type { MENTIONS } from '../changes';

export interface TerminalAgent {
  readonly name: string;
  /** The names of its program and of its package. */
  readonly programs: readonly string[];
  /** Arguments with which it does one job and shows no prompt. A paste would wait there for the shell. */
  readonly unattended: readonly string[];
  /** What would make it send a local file along. */
  readonly mention: keyof typeof MENTIONS;
  /** It would do that silently. We do it first, so that the label says so. */
  readonly replacesTabs?: boolean;
  /** So the path of a snapshot is of no use to it. */
  readonly readsOnlyItsFolder?: boolean;
}

const PS_MS = 5000;
const EVERY_AGENT = ['--help', '-h', '--version', '-v', '-V', 'help', 'mcp', 'login', 'logout', 'update', 'completion'];

const AGENTS: readonly TerminalAgent[] = [
  {
    name: 'Claude Code',
    programs: ['claude', '@anthropic-ai/claude-code'],
    unattended: ['-p', '--print', 'auth', 'doctor', 'install', 'plugin', 'setup-token'],
    mention: 'leading-at-signs',
    replacesTabs: true,
  },
  {
    name: 'Codex',
    programs: ['codex', '@openai/codex'],
    unattended: ['exec', 'e', 'review', 'apply', 'sandbox', 'mcp-server', 'app-server'],
    // It takes `$name` for one of the user's skills.
    mention: 'dollar-signs',
  },
  {
    name: 'Gemini CLI',
    programs: ['gemini', '@google/gemini-cli'],
    unattended: ['-p', '--prompt', '--acp', '--experimental-acp', 'extensions', 'skills', 'hooks'],
    // It takes any `@`, and reads the first file whose name holds the word after it.
    mention: 'all-at-signs',
    readsOnlyItsFolder: true,
  },
  {
    name: 'Copilot CLI',
    programs: ['copilot', '@github/copilot'],
    unattended: ['-p', '--prompt', '--acp', 'init', 'plugin', 'version'],
    mention: 'leading-at-signs',
  },
  {
    name: 'OpenCode',
    programs: ['opencode', 'opencode-ai'],
    unattended: ['run', 'serve', 'web', 'acp', 'auth', 'upgrade', 'export', 'models', 'stats'],
    mention: 'leading-at-signs',
  },
];

/** Words that only lead to the program that runs. */
const LAUNCHER = /^(?:node|nodejs|bun|bunx|npx|pnpx|npm|pnpm|yarn|exec|dlx|x|env|command|time|&)$/;
const ASSIGNMENT = /^\w+=/;

function programOf(word: string): string {
  const path = word.replaceAll('\\', '/');
  const ownPackage = /(?:^|\/node_modules\/)(@[\w-]+\/[\w-]+|opencode-ai)(?=[@/]|$)/.exec(path)?.[1];
  const file = path.replace(/.*\//s, '').replace(/^\.|@.*|\.(?:exe|cmd|ps1|[cm]?js)$/gi, '');
  return (ownPackage ?? file).toLowerCase();
}

function agentOfWords(words: readonly string[]): TerminalAgent | undefined {
  const at = words.findIndex(
    (word) => !ASSIGNMENT.test(word) && !word.startsWith('-') && !LAUNCHER.test(programOf(word)),
  );
  const agent = AGENTS.find(({ programs }) => programs.includes(programOf(words[at] ?? '')));
  const isUnattended = words
    .slice(at + 1)
    .some((word) => [...EVERY_AGENT, ...(agent?.unattended ?? [])].includes(word.replace(/=.*/s, '')));
  return isUnattended ? undefined : agent;
}

/** The agent that a typed line leaves in the foreground. Whatever follows it on the line could be running instead. */
export function agentOfCommandLine(line: string, platform: NodeJS.Platform): TerminalAgent | undefined {
  const unquoted = line.replace(/"[^"]*"|'[^']*'/g, (quoted) => '_'.repeat(quoted.length));
  const start = /^(?:\s*(?:cd|export|source|clear)\b[^;&|]*(?:&&|;))*\s*&?/.exec(unquoted)?.[0].length ?? 0;
  return /[;&|<>`\n]/.test(unquoted.slice(start))
    ? undefined
    : agentOfWords(splitCommandLine(line.slice(start), platform));
}

/** The agent that a process is. The system lists its arguments without quotes, and macOS has folders such as `Application Support`. */
export function agentOfProcess(commandLine: string): TerminalAgent | undefined {
  const joined = commandLine.replace(/(?<=\/[A-Z][^\s/]*) (?=[A-Z][^\s/]*\/)/g, '_');
  return agentOfWords(joined.trim().split(/\s+/));
}

/** By process id, the command lines in the foreground of that process's terminal. Undefined where there is no `ps`. */
export async function foregroundCommands(): Promise<((pid: number) => string[]) | undefined> {
  const columns = ['pid', 'pgid', 'tpgid', 'args'].flatMap((column) => ['-o', `${column}=`]);
  const options = { timeout: PS_MS, maxBuffer: 64 << 20 };
  // Windows and some containers have none. The line that was typed then stands in.
  const listing = await promisify(execFile)('ps', ['-A', '-ww', ...columns], options).catch(() => undefined);
  if (!listing) return undefined;
  const processes = Array.from(listing.stdout.matchAll(/^ *(\d+) +(\d+) +(-?\d+) +(.*)$/gm), (match) => ({
    pid: Number(match[1]),
    group: Number(match[2]),
    foregroundGroup: Number(match[3]),
    commandLine: match[4] ?? '',
  }));
  return (pid) => {
    const foreground = processes.find((each) => each.pid === pid)?.foregroundGroup;
    return processes.filter(({ group }) => group === foreground).map(({ commandLine }) => commandLine);
  };
}
