import * as path from 'node:path';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { createServer } from './sample-server';

// This file runs as dist/sample.js.
const documents = path.join(__dirname, '..', 'media', 'sample');

serveStdio(({ era }) => createServer(documents, era), { onerror: (error) => console.error(error.message) });
