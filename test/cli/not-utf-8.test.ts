import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import type { RemoteLaunch } from '../../src/base/configured-server';
import { serving } from '../support/app';
import { startWireServer } from '../support/wire-server';

async function check(text: string, encoding: BufferEncoding) {
  const script = serving(
    { 'docs://a.txt': { text, mimeType: 'text/plain' } },
    {
      era: 'legacy',
      intercept(_request, response, message) {
        if (message?.params?.uri !== 'docs://a.txt') return false;
        const reply = {
          jsonrpc: '2.0',
          id: message.id,
          result: { contents: [{ uri: 'docs://a.txt', mimeType: 'text/plain', text }] },
        };
        return response
          .writeHead(200, { 'content-type': 'application/json' })
          .end(Buffer.from(JSON.stringify(reply), encoding));
      },
    },
  );
  const { url } = (await startWireServer(script)).launch as RemoteLaunch;
  return promisify(execFile)(process.execPath, ['dist/cli.js', 'check', '--strict', '--url', url]).catch(
    (error) => error,
  );
}

test('an answer that is not UTF-8 is a problem, and a replacement character that the server meant is none', async () => {
  expect(await check('Größe', 'latin1')).toMatchObject({ code: 1, stdout: expect.stringContaining('not valid UTF-8') });
  expect((await check('Größe \ufffd', 'utf8')).stdout).not.toContain('UTF-8');
});
