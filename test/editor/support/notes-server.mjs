// node notes-server.mjs FOLDER: serves FOLDER/files as notes://NAME, announces changes, and keeps FOLDER/journal.
import fs from 'node:fs';
import path from 'node:path';
import { McpServer, ResourceNotFoundError } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

const [folder] = process.argv.slice(2);
const files = path.join(folder, 'files');
const TYPES = { '.html': 'text/html', '.md': 'text/markdown', '.png': 'image/png' };
const FAULTS = {
  'fault://error': () => Promise.reject(new Error('The archive is offline.')),
  'fault://silence': () => new Promise(() => undefined),
  'fault://crash': () => process.exit(1),
};

const record = (line) => fs.appendFileSync(path.join(folder, 'journal'), `${line}\n`);
const describe = (name) => ({ uri: `notes://${name}`, mimeType: TYPES[path.extname(name)] ?? 'text/plain' });

function read(uri) {
  record(`read ${uri}`);
  const name = fs.readdirSync(files).find((file) => describe(file).uri === uri);
  if (!name) throw new ResourceNotFoundError(uri);
  const bytes = fs.readFileSync(path.join(files, name));
  const body = name.endsWith('.png') ? { blob: bytes.toString('base64') } : { text: bytes.toString() };
  return { contents: [{ ...describe(name), ...body }] };
}

let ticks = 0;
record('started');
serveStdio(() => {
  const mcp = new McpServer({ name: 'notes', version: '1' });
  const { server } = mcp;
  server.registerCapabilities({ resources: { listChanged: true, subscribe: true } });
  server.setRequestHandler('resources/list', () => ({
    resources: fs.readdirSync(files).map((name) => ({ name, ...describe(name) })),
  }));
  server.setRequestHandler('resources/templates/list', () => ({
    resourceTemplates: [{ name: 'lookup', uriTemplate: 'lookup://{phrase}{?limit}' }],
  }));
  server.setRequestHandler('resources/read', ({ params: { uri } }) => {
    if (uri.startsWith('lookup://')) return { contents: [{ uri, text: `Looked up <${uri}>` }] };
    if (uri === 'clock://now') return { contents: [{ uri, text: `Tick ${++ticks}.` }] };
    return FAULTS[uri]?.() ?? read(uri);
  });
  const watcher = fs.watch(files, (_event, name) => {
    void server.sendResourceUpdated({ uri: describe(name).uri });
    void server.sendResourceListChanged();
  });
  server.onclose = () => watcher.close();
  return mcp;
});
