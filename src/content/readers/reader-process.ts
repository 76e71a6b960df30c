import { Worker } from 'node:worker_threads';
import type { JobInput, JobReply, JobRequest } from '../../base/jobs';
import { formatBytes } from '../../base/wording';

// The process in which documents are read. Node can limit a thread's heap but not its buffers, so the reading is done
// in a thread, while this one watches the memory of the whole process.

const WATCH_MS = 10;
/** What one document may take: a base, and more for each of its bytes. */
const MEMORY = { base: 400 << 20, perByte: 100, most: 1536 << 20 };

const [, , workerScript = ''] = process.argv;
const worker = new Worker(workerScript, { resourceLimits: { maxOldGenerationSizeMb: 2048 } });
let watch: NodeJS.Timeout | undefined;

function reply(message: JobReply): void {
  clearInterval(watch);
  process.send?.(message);
}

process.on('message', (request: JobRequest) => {
  const { bytes } = request.input as JobInput<'readDocument'>;
  const allowed = Math.min(MEMORY.most, MEMORY.base + MEMORY.perByte * bytes.length);
  const before = process.memoryUsage.rss();
  watch = setInterval(() => {
    if (process.memoryUsage.rss() - before > allowed) reply({ exceeded: formatBytes(allowed) });
  }, WATCH_MS);
  worker.postMessage(request);
});
worker.on('message', reply);
process.on('disconnect', () => process.exit());
