import type { Colour } from '../../runs';
import { runInWorker } from './deadline-worker';
import type { Code } from './highlight';

/** Colours for each piece of code. None where the highlighter fails or runs out of time: plain text will do. */
export function colour(code: readonly Code[], signal: AbortSignal): Promise<Colour[][]> {
  return runInWorker<Colour[][]>('highlight.js', code, signal).catch(() => []);
}
