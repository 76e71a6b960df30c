import { setTimeout as sleep } from 'node:timers/promises';

export interface Measurement {
  ms: number;
  /** How far the process's peak rose above its size at the start. */
  extraMb: number;
  /** How much more the heap and the buffers hold afterwards, once garbage is collected. */
  heldMb: number;
  /** The longest wait of a timer, less the time in which a response went from bytes to JSON during that wait. */
  stallMs: number;
}

/** The second collection waits for the buffers that the first one frees in the background. */
export function heldBytes() {
  globalThis.gc();
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

/** With `excusesWaiting`, a stall is no longer than the time for which this process had a core. */
export async function measure(
  work: () => Promise<unknown>,
  { excusesParsing = true, excusesWaiting = false } = {},
): Promise<Measurement> {
  let [parsing, stallMs] = [0, 0];
  const busyClock = () => {
    if (!excusesWaiting) return performance.now();
    const { user, system } = process.cpuUsage();
    return (user + system) / 1000;
  };
  const countAsParsing = (owner, method: string) => {
    const original = owner[method];
    owner[method] = function (...args) {
      const start = performance.now();
      const value = original.apply(this, args);
      parsing += performance.now() - start;
      return value;
    };
    return () => (owner[method] = original);
  };
  const restorers = [
    countAsParsing(JSON, 'parse'),
    countAsParsing(Buffer, 'concat'),
    countAsParsing(Buffer.prototype, 'toString'),
  ];
  const heldBefore = heldBytes();
  const before = process.memoryUsage.rss();
  const start = performance.now();
  let [lastTick, lastUsed] = [start, busyClock()];
  const timer = setInterval(() => {
    const waited = performance.now() - lastTick - (excusesParsing ? parsing : 0);
    stallMs = Math.max(stallMs, Math.min(waited, busyClock() - lastUsed));
    [lastTick, lastUsed, parsing] = [performance.now(), busyClock(), 0];
  }, 2);
  await work();
  const ms = performance.now() - start;
  await sleep(5);
  clearInterval(timer);
  for (const restore of restorers) restore();
  const extraMb = (process.resourceUsage().maxRSS * 1024 - before) / 1e6;
  return { ms, stallMs, extraMb, heldMb: (heldBytes() - heldBefore) / 1e6 };
}
