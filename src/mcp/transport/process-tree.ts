import { type ChildProcess, execFileSync, spawn, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const GRACE_MS = 2000;
const POLL_MS = 20;

export const IS_WINDOWS = process.platform === 'win32';

const alive = new Set<ProcessTree>();
process.on('exit', () => alive.forEach((tree) => tree.kill()));

/** A process that leads its own group, with everything that it starts. None of it outlives this process. */
export class ProcessTree {
  readonly #dismissWatchdog: (() => void) | undefined;
  /** The group, as a negative id, and the descendants, which may have left it. */
  #targets: number[] | undefined;

  private constructor(
    private readonly pid: number,
    private readonly leader: ChildProcess,
  ) {
    alive.add(this);
    this.#dismissWatchdog = IS_WINDOWS ? undefined : startWatchdog(pid);
  }

  /** Undefined for a process that did not start. */
  static of(leader: ChildProcess): ProcessTree | undefined {
    return leader.pid === undefined ? undefined : new ProcessTree(leader.pid, leader);
  }

  /** Asks first, before it returns its promise, and insists after a grace period. */
  async end(): Promise<void> {
    if (!IS_WINDOWS) {
      const deadline = Date.now() + GRACE_MS;
      this.#signal('SIGTERM');
      while (this.#signal(0) && Date.now() < deadline) await sleep(POLL_MS);
    }
    this.kill();
  }

  /** Lets whatever still runs go on. False where it was let go or killed before. */
  release(): boolean {
    if (!alive.delete(this)) return false;
    this.#dismissWatchdog?.();
    return true;
  }

  kill(): void {
    if (!this.release()) return;
    if (!IS_WINDOWS) this.#signal('SIGKILL');
    else if (this.#leaderRuns) {
      const taskkill = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'taskkill.exe');
      spawnSync(taskkill, ['/pid', String(this.pid), '/T', '/F'], { windowsHide: true, timeout: GRACE_MS });
    }
  }

  get #leaderRuns(): boolean {
    return this.leader.exitCode === null && this.leader.signalCode === null;
  }

  /** Whether anything was left to receive the signal. */
  #signal(signal: NodeJS.Signals | 0): boolean {
    this.#targets ??= [-this.pid, ...(this.#leaderRuns ? descendantsOutsideGroup(this.pid) : [])];
    this.#targets = this.#targets.filter((target) => attempt(() => process.kill(target, signal)));
    return this.#targets.length > 0;
  }
}

/** No exit handler runs when this process is killed, but its end of the watchdog's input closes. */
function startWatchdog(group: number): () => void {
  const watchdog = spawn('/bin/sh', ['-c', 'read -r _ || kill -s KILL -- "-$0"', String(group)], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // Without a shell there is no watchdog, and the server still ends with every orderly exit.
  watchdog.on('error', () => undefined).stdin.on('error', () => undefined);
  return () => watchdog.stdin.end('\n');
}

function descendantsOutsideGroup(leader: number): number[] {
  const table = attempt(processTable) ?? [];
  const family = new Set([leader]);
  for (const member of family) for (const { pid, parent } of table) if (parent === member) family.add(pid);
  return table.filter(({ pid, group }) => family.has(pid) && group !== leader).map(({ pid }) => pid);
}

function processTable(): { pid: number; parent: number; group: number }[] {
  // Containers often have no ps.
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

/** Any process may end between two looks at it. */
function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
