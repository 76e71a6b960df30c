import { parentPort } from 'node:worker_threads';
import { messageOf } from '../core/model/failure';
import type { Jobs } from '../core/model/jobs';
import type { JobReply, JobRequest } from './job-messages';

const jobs: Jobs = {
  findSecrets: async ({ text }) => (await import('./find-secrets')).findSecrets(text),
  findLines: async ({ text, pattern, limit }) => (await import('./find-lines')).findLines(text, pattern, limit),
  findSpans: async ({ text, pattern, limit }) => (await import('./find-lines')).findSpans(text, pattern, limit),
  gunzip: async ({ bytes }) => (await import('./unpack')).gunzip(bytes),
  readWord: async ({ bytes }) => (await import('./readers/read-word')).readWord(bytes),
  readWorkbook: async ({ bytes }) => (await import('./readers/read-workbook')).readWorkbook(bytes),
  readNotebook: async ({ text }) => (await import('./readers/read-notebook')).readNotebook(text),
  pdfText: async ({ bytes }) => (await import('./readers/read-pdf')).pdfText(bytes),
  markdownSections: async ({ text }) => (await import('./markdown-sections')).markdownSections(text),
  difference: async ({ before, after }) => (await import('./unified-diff')).difference(before, after),
};

const reply = (message: JobReply): void => parentPort?.postMessage(message);

parentPort?.on('message', ({ name, input }: JobRequest) => {
  jobs[name](input as never).then(
    (output) => reply({ output }),
    (error: unknown) => reply({ error: messageOf(error) }),
  );
});
