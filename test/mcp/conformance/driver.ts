// The client that the conformance runner starts: it does what a user would, through src/mcp alone.
import type { BareConnection, ConnectOptions, StoredText } from '../../../src/base/connection';
import { isFailure } from '../../../src/base/failure';
import type { RemoteLaunch } from '../../../src/base/configured-server';
import { connect } from '../../../src/mcp/index';

/** How often the user clicks Sign In before giving up. */
const SIGN_INS = 2;
const METADATA_DOCUMENT = 'https://conformance-test.local/client-metadata.json';

const given = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? '{}');
const clientId = process.env.MCP_CONFORMANCE_SCENARIO === 'auth/basic-cimd' ? METADATA_DOCUMENT : given.client_id;
const launch: RemoteLaunch = {
  transport: 'http',
  url: process.argv.at(-1) ?? '',
  headers: {},
  oauth: { clientId, clientSecret: given.client_secret },
};

function storedText(): StoredText {
  let stored: string | undefined;
  return { get: async () => stored, set: async (value) => void (stored = value) };
}

const { signal } = new AbortController();
const options: ConnectOptions = {
  signal,
  log: console.log,
  limits: () => ({ timeoutMs: 20_000, maxResponseBytes: 2 ** 20 }),
  remembered: storedText(),
  credentials: storedText(),
};
const browser = { reachable: async (url: string) => url, open: async (url: string) => (await fetch(url)).ok };

/** A scenario names its calls, or else takes any. Every question is answered with yes. */
async function callTools(connection: BareConnection): Promise<void> {
  const { entries } = await connection.listTools(undefined, signal);
  const calls =
    given.toolCalls ?? entries.map(({ name }) => ({ name, arguments: name === 'add_numbers' ? { a: 1, b: 2 } : {} }));
  for (const { name, arguments: values } of calls) {
    const request = { tool: entries.find((tool) => tool.name === name)!, values, signal };
    const reply = await connection.callTool(request);
    if (reply.type !== 'questions') continue;
    const answers = Object.keys(reply.questions).map((key) => [
      key,
      { action: 'accept', content: { confirmed: true } },
    ]);
    await connection.callTool({ ...request, round: { answers: Object.fromEntries(answers), state: reply.state } });
  }
}

async function browse(signIns: number): Promise<void> {
  try {
    const connection = await connect(launch, signIns > 0 ? { ...options, browser } : options);
    try {
      const { entries } = await connection.listResources(undefined, signal);
      for (const { uri } of entries) await connection.read({ uri, signal });
      if (connection.info.hasTools) await callTools(connection);
    } catch (error) {
      // Most scenarios have no resources, and are asked for them only to see a second request.
      if (connection.info.hasResources || !isFailure(error, 'upstream')) throw error;
    } finally {
      await connection.close();
    }
  } catch (error) {
    if (!isFailure(error) || error.needs !== 'sign-in' || signIns === SIGN_INS) throw error;
    await browse(signIns + 1);
  }
}

browse(0).catch((error: unknown) => {
  console.error(String(error));
  process.exitCode = 1;
});
