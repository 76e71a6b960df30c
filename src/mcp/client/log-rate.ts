import { counted } from '../../base/wording';

const WINDOW_MS = 5000;
const LINES_PER_WINDOW = 500;

/** A log that takes only so many lines in a while, and then says how many it left out. */
export function limitRate(log: (line: string) => void): (line: string) => void {
  let lines = 0;
  const endWindow = (): void => {
    const leftOut = lines - LINES_PER_WINDOW;
    lines = 0;
    if (leftOut > 0) log(`The server writes too fast: ${counted(leftOut, 'line')} left out.`);
  };
  return (line) => {
    if (lines === 0) setTimeout(endWindow, WINDOW_MS).unref();
    lines++;
    if (lines <= LINES_PER_WINDOW) log(line);
  };
}
