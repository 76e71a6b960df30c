// The pages are invented beforehand. That takes a second, which would hide a slow client in a job that starts the server.
import { readFileSync, writeFileSync } from 'node:fs';

const FILE = new URL('../../node_modules/.cache/bench-pages.txt', import.meta.url);

export const writePages = (pages) => writeFileSync(FILE, pages.join('\0'));
export const readPages = (count) => readFileSync(FILE, 'utf8').split('\0', count);
