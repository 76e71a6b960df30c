// Prints each likely secret in the Markdown files under the given folders, for a person or a model to label.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';

const worker = new Worker(new URL('../dist/worker.js', import.meta.url));
const texts = new Set();
const totals = { files: 0, lines: 0, filesWithAlarms: 0, alarms: 0 };
for (const folder of process.argv.slice(2)) {
  for (const name of readdirSync(folder, { recursive: true }).filter((each) => each.endsWith('.md'))) {
    const text = readFileSync(join(folder, name), 'utf8');
    if (texts.has(text)) continue;
    texts.add(text);
    worker.postMessage({ name: 'findSecrets', input: { text } });
    const [{ output }] = await once(worker, 'message');
    const secrets = new Map(output.map((secret) => [secret.start, secret]));
    for (const { start, end } of secrets.values()) {
      const shown = `${text.slice(Math.max(0, start - 40), start)}«${text.slice(start, end).slice(0, 50)}»`;
      console.log(`${name}\t${JSON.stringify(shown)}`);
    }
    totals.files++;
    totals.lines += text.split('\n').length;
    totals.filesWithAlarms += Math.min(secrets.size, 1);
    totals.alarms += secrets.size;
  }
}
console.log(totals);
await worker.terminate();
