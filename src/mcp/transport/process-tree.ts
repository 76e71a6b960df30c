import { type ChildProcess, execFileSync, spawn, type SpawnOptions, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { attempt } from '../../base/failure';

const GRACE_MS = 2000;
const POLL_MS = 20;
const IS_WINDOWS = process.platform === 'win32';

/** Descendants inherit this variable, so it finds those that have left the group and lost their parent. */
const MARK = 'MCP_RESOURCES_PROCESS_TREE';
const LIST_MARKED =
  process.platform === 'linux'
    ? `grep -lsF "${MARK}=$1" /proc/[0-9]*/environ | cut -d/ -f3`
    : `ps -AEww -o pid=,command= | awk -v id="$1" 'index($0, "${MARK}=" id) { print $1 }'`;
/** When its input ends without a line, it kills the group `$0` and every process with the mark `$1`. */
const WATCHDOG = `read -r _ || { kill -s KILL -- "-$0"; kill -s KILL $(${LIST_MARKED}); }`;

const alive = new Set<ProcessTree<ChildProcess>>();
process.on('exit', () => alive.forEach((tree) => tree.kill()));

/** A process that leads its own group, with everything that it starts. None of it outlives this process. */
export class ProcessTree<Leader extends ChildProcess> {
  readonly leader: Leader;
  readonly #watchdog: Watchdog | undefined;
  /** The group, as a negative id, and the descendants, which may have left it. */
  #targets: number[] | undefined;

  /** `start` must spawn the leader with the options that it gets. */
  constructor(start: (options: SpawnOptions) => Leader, env: NodeJS.ProcessEnv) {
    const mark = randomUUID();
    // On Windows, detaching would open a console window instead of a process group.
    this.leader = start({ env: { ...env, [MARK]: mark }, detached: !IS_WINDOWS, windowsHide: true });
    if (this.leader.pid === undefined) return;
    alive.add(this);
    if (!IS_WINDOWS) this.#watchdog = startWatchdog(this.leader.pid, mark);
  }

  /** Calls `askToEnd` before it returns its promise. After a grace period it sends SIGTERM, and after another it kills. */
  async end(askToEnd: () => void): Promise<void> {
    // Finds the descendants now, since they lose their parent id when the leader exits.
    if (!IS_WINDOWS) this.#signal(0);
    askToEnd();
    await graceWhile(() => this.#leaderRuns);
    if (!IS_WINDOWS) {
      this.#signal('SIGTERM');
      await graceWhile(() => this.#signal(0));
    }
    this.kill();
    // Until it is gone, it holds its files and its working folder.
    await graceWhile(() => this.#leaderRuns);
    await Promise.race([this.#watchdog?.done, sleep(GRACE_MS, undefined, { ref: false })]);
  }

  /** Lets whatever still runs go on. */
  release(): void {
    if (alive.delete(this)) this.#watchdog?.dismiss();
  }

  kill(): void {
    if (!alive.delete(this)) return;
    if (!IS_WINDOWS) this.#signal('SIGKILL');
    else if (this.#leaderRuns) {
      const taskkill = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'taskkill.exe');
      spawnSync(taskkill, ['/pid', String(this.leader.pid), '/T', '/F'], { windowsHide: true, timeout: GRACE_MS });
      // A company's policy may forbid taskkill.
      this.leader.kill();
    }
    this.#watchdog?.trigger();
  }

  get #leaderRuns(): boolean {
    const { pid, exitCode, signalCode } = this.leader;
    return pid !== undefined && exitCode === null && signalCode === null;
  }

  /** Whether anything was left to receive the signal. */
  #signal(signal: NodeJS.Signals | 0): boolean {
    const { pid } = this.leader;
    if (pid === undefined) return false;
    this.#targets ??= [-pid, ...(this.#leaderRuns ? descendantsOutsideGroup(pid) : [])];
    this.#targets = this.#targets.filter((target) => attempt(() => process.kill(target, signal)));
    return this.#targets.length > 0;
  }
}

async function graceWhile(runs: () => boolean): Promise<void> {
  const deadline = Date.now() + GRACE_MS;
  while (runs() && Date.now() < deadline) await sleep(POLL_MS);
}

interface Watchdog {
  readonly done: Promise<unknown>;
  trigger(): void;
  dismiss(): void;
}

/** No exit handler runs when this process is killed, but its end of the watchdog's input closes. */
function startWatchdog(group: number, mark: string): Watchdog {
  const shell = spawn('/bin/sh', ['-c', WATCHDOG, String(group), mark], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // Without a shell there is no watchdog, and the server still ends with every orderly exit.
  shell.stdin.on('error', () => undefined);
  const exited = new Promise((resolve) => shell.on('error', resolve).on('exit', resolve));
  return { done: exited, trigger: () => shell.stdin.end(), dismiss: () => shell.stdin.end('\n') };
}

/** The servers that are stopped in one turn share one look at all processes. */
let recentTable: ReturnType<typeof processTable> | undefined;

function descendantsOutsideGroup(leader: number): number[] {
  if (!recentTable) setImmediate(() => (recentTable = undefined));
  recentTable ??= attempt(processTable) ?? [];
  const table = recentTable;
  const family = new Set([leader]);
  for (const member of family) for (const { pid, parent } of table) if (parent === member) family.add(pid);
  return table.filter(({ pid, group }) => family.has(pid) && group !== leader).map(({ pid }) => pid);
}

function processTable(): { pid: number; parent: number; group: number }[] {
  // Containers often have no ps. Any process may end between two looks at it.
  const rows =
    process.platform === 'linux'
      ? readdirSync('/proc')
          .filter(Number)
          .map((pid) => attempt(() => readFileSync(`/proc/${pid}/stat`, 'latin1').replace(/\(.*\) \S/s, '')) ?? '')
      : execFileSync('/bin/ps', ['-A', '-o', 'pid=,ppid=,pgid='], { encoding: 'latin1' }).split('\n');
  return rows.flatMap((row) => {
    const [pid, parent, group] = row.trim().split(/\s+/, 3).map(Number);
    return pid && parent && group ? [{ pid, parent, group }] : [];
  });
}
