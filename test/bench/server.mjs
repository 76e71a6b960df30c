// node server.mjs ENTRIES BYTES [annotated|described|pages|changing]: a stdio server whose answers are ready beforehand, so that only the client is measured.
import { createInterface } from 'node:readline';
import { readPages } from './pages-file.mjs';
import { pageText } from './prose.mjs';

const PAGE_SIZE = 1000;
const [entries, bytes] = process.argv.slice(2).map(Number);
const variant = process.argv[4];
const hints = variant === 'annotated' && {
  description: 'An invoice as it was sent to the customer.',
  size: null,
  annotations: { audience: ['user', 'assistant'], priority: 0.5, lastModified: '2026-03-14T09:26:53Z' },
  _meta: { source: 'ledger' },
};
const hasPages = variant === 'pages';
const json = (value) => Buffer.from(JSON.stringify(value));

const pages = Array.from({ length: Math.ceil(entries / PAGE_SIZE) }, (_, page) => {
  const resources = Array.from({ length: Math.min(PAGE_SIZE, entries) }, (_, i) => {
    const name = `invoice-${(((page * PAGE_SIZE + i) * 7919) % entries) + 1}.${hasPages ? 'md' : 'json'}`;
    return {
      uri: `ledger://invoices/${name}`,
      name,
      mimeType: hasPages ? 'text/markdown' : 'application/json',
      ...hints,
      ...(variant === 'described' && { description: pageText(page * PAGE_SIZE + i).slice(0, 2000) }),
    };
  });
  return json({ resources, nextCursor: (page + 1) * PAGE_SIZE < entries ? String(page + 1) : undefined });
});
const line = '2026-03-14T09:26:53Z INFO picked order 48213 from shelf 7 and sent it to packing\n';
const body = json({ contents: [{ uri: 'ledger://log', text: line.repeat(bytes / line.length) }] });
const texts = (hasPages ? readPages(entries) : []).map((text, page) =>
  json({ contents: [{ uri: `ledger://invoices/invoice-${page + 1}.md`, text }] }),
);
const greeting = {
  protocolVersion: '2025-11-25',
  capabilities: { resources: {} },
  serverInfo: { name: 'bench', version: '1' },
};

const results = {
  initialize: () => json(greeting),
  'resources/list': ({ cursor = 0 } = {}) => pages[cursor],
  'resources/read'({ uri }) {
    if (variant === 'changing') return json({ contents: [{ uri, text: `{"total": ${performance.now()}}` }] });
    return hasPages ? texts[/\d+/.exec(uri)[0] - 1] : body;
  },
};

for await (const request of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(request);
  if (id === undefined) continue;
  const result = results[method]?.(params);
  process.stdout.write(`{"jsonrpc":"2.0","id":${JSON.stringify(id)},"${result ? 'result' : 'error'}":`);
  process.stdout.write(result ?? json({ code: -32601, message: 'Method not found' }));
  process.stdout.write('}\n');
}
