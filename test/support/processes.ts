import { spawnSync } from 'node:child_process';

/** The taskkill of Wine 8 cannot end the children of a process. */
export const ENDS_TREES = !process.env.UNDER_WINE;

export function runs(pid: number): boolean {
  try {
    process.kill(pid, 0);
  } catch {
    return false;
  }
  // In a container, an orphan may never be reaped.
  return !spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout?.includes('Z');
}
