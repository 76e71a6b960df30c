// node ledger-server.mjs invoices|logs: 100,000 small resources in pages of 1,000, or a few logs of the size in their name.
import { createInterface } from 'node:readline';

const INVOICES = 100_000;
const PAGE_SIZE = 1000;
const LOGS = ['5-warm', '5-first', '5-second', '5-third', '50-large'];
const LINE = '2026-03-14T09:26:53Z INFO picked order 48213 from shelf 7 and sent it to packing\n';
const hasInvoices = process.argv[2] === 'invoices';

const entry = (folder, name) => ({ uri: `ledger://${folder}/${name}`, name, mimeType: 'text/plain' });

function invoicePage(start) {
  const numbers = Array.from({ length: PAGE_SIZE }, (_, i) => String(start + i).padStart(5, '0'));
  const next = start + PAGE_SIZE;
  return {
    resources: numbers.map((number) => entry('invoices', `invoice-${number}`)),
    nextCursor: next < INVOICES ? String(next) : undefined,
  };
}

const results = {
  initialize: () => ({
    protocolVersion: '2025-11-25',
    capabilities: { resources: {} },
    serverInfo: { name: 'ledger', version: '1' },
  }),
  'resources/list': ({ cursor = 0 } = {}) =>
    hasInvoices ? invoicePage(Number(cursor)) : { resources: LOGS.map((name) => entry('logs', `${name}.txt`)) },
  'resources/templates/list': () => ({ resourceTemplates: [] }),
  'resources/read': ({ uri }) => {
    const megabytes = Number(/\/(\d+)-/.exec(uri)[1]);
    return {
      contents: [
        { uri, mimeType: 'text/plain', text: `START_OF_LOG\n${LINE.repeat((megabytes * 1e6) / LINE.length)}` },
      ],
    };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const result = results[method]?.(params);
  const reply = result ? { result } : { error: { code: -32601, message: 'Method not found' } };
  process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id, ...reply })}\n`);
}
