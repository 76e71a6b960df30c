import { parentPort } from 'node:worker_threads';
import { messageOf } from './base/failure';
import type { JobReply, JobRequest, Jobs } from './base/jobs';

const jobs: Jobs = {
  findSecrets: async ({ text, file }) => (await import('./secrets/find-secrets')).findSecrets(text, file),
  findLines: async ({ text, pattern, limit }) => (await import('./content/find-lines')).findLines(text, pattern, limit),
  findMatches: async (input) => (await import('./content/find-lines')).findMatches(input),
  gunzip: async ({ bytes }) => (await import('./content/unpack')).gunzip(bytes),
  readDocument: async ({ format, bytes }) => (await import('./content/document-formats')).readDocument(format, bytes),
  sections: async ({ text, syntax }) => (await import('./content/outline/outline')).sectionsIn(text, syntax),
  difference: async ({ before, after }) => (await import('./compare/unified-diff')).difference(before, after),
};

async function answer({ name, input }: JobRequest): Promise<JobReply> {
  try {
    return { output: await jobs[name](input as never) };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

let earlier = Promise.resolve();
parentPort?.on('message', (request: JobRequest) => {
  earlier = earlier.then(async () => parentPort?.postMessage(await answer(request)));
});
