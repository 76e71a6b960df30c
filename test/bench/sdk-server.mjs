// node sdk-server.mjs PAGES: the pages of server.mjs, from a server that is built on the official SDK.
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { readPages } from './pages-file.mjs';

const texts = readPages(Number(process.argv[2]));

serveStdio(() => {
  const server = new McpServer({ name: 'bench', version: '1' });
  for (const [page, text] of texts.entries()) {
    const name = `invoice-${page + 1}.md`;
    const uri = `ledger://invoices/${name}`;
    server.registerResource(name, uri, { mimeType: 'text/markdown' }, () => ({ contents: [{ uri, text }] }));
  }
  return server;
});
