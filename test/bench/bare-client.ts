import { spawn } from 'node:child_process';

/** The least that any client must do: split lines and parse JSON. */
export async function bareClient(args: string[]) {
  const child = spawn(process.execPath, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  let chunks: Buffer[] = [];
  let settle: (result: unknown) => void;
  child.stdout.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    if (!chunk.includes(10)) return;
    const line = Buffer.concat(chunks).toString();
    chunks = [];
    settle(JSON.parse(line).result);
  });
  const request = <T>(method: string, params = {}) =>
    new Promise<T>((resolve) => {
      settle = resolve;
      child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method, params })}\n`);
    });
  const clientInfo = { name: 'bare', version: '1' };
  await request('initialize', { protocolVersion: '2025-11-25', capabilities: {}, clientInfo });
  return {
    pid: child.pid,
    call: (name: string, values: object) =>
      request<{ content: { text: string }[] }>('tools/call', { name, arguments: values }),
    read: (uri?: string) => request('resources/read', { uri }),
    async list() {
      const entries = [];
      for (let cursor: string | undefined = '0'; cursor;) {
        const page = await request<{ resources: unknown[]; nextCursor?: string }>('resources/list', { cursor });
        entries.push(...page.resources);
        cursor = page.nextCursor;
      }
      return entries;
    },
    close: () => child.kill(),
  };
}
