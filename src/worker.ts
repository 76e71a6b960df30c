import { parentPort } from 'node:worker_threads';
import { messageOf } from './base/failure';
import type { Jobs } from './base/jobs';
import type { JobReply, JobRequest } from './base/job-messages';

const jobs: Jobs = {
  findSecrets: async ({ text, file }) => (await import('./secrets/find-secrets')).findSecrets(text, file),
  findLines: async ({ text, pattern, limit }) => (await import('./content/find-lines')).findLines(text, pattern, limit),
  findSpans: async ({ text, pattern, limit }) => (await import('./content/find-lines')).findSpans(text, pattern, limit),
  findInCells: async ({ text, separator, pattern, limit }) =>
    (await import('./content/find-lines')).findInCells(text, separator, pattern, limit),
  gunzip: async ({ bytes }) => (await import('./content/unpack')).gunzip(bytes),
  readWord: async ({ bytes }) => (await import('./content/readers/read-word')).readWord(bytes),
  readWorkbook: async ({ bytes }) => (await import('./content/readers/read-workbook')).readWorkbook(bytes),
  readNotebook: async ({ text }) => (await import('./content/readers/read-notebook')).readNotebook(text),
  pdfText: async ({ bytes }) => (await import('./content/readers/read-pdf')).pdfText(bytes),
  markdownSections: async ({ text }) => (await import('./content/markdown-sections')).markdownSections(text),
  difference: async ({ before, after }) => (await import('./compare/unified-diff')).difference(before, after),
};

const reply = (message: JobReply): void => parentPort?.postMessage(message);

parentPort?.on('message', ({ name, input }: JobRequest) => {
  jobs[name](input as never).then(
    (output) => reply({ output }),
    (error: unknown) => reply({ error: messageOf(error) }),
  );
});
