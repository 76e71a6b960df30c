import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

const PS_MS = 5000;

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
