// Real terminal agents, each set up by the line that the editor gives, on a model that follows a script.
import { exec } from 'node:child_process';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { serveOnLoopback } from '../mcp/authorization-server';
import { bodiesIn } from '../support/contents';
import { useEditor } from './support/editor';
import { EDITOR } from './support/launch';
import { notesServer } from './support/servers';

const numbered = (count: number, words: string) => Array.from({ length: count }, (_, i) => `${i} ${words}\n`).join('');
/** 60 KB each. */
const LONG = {
  'english.txt': numbered(900, 'is a "line" of the manual, and long enough to be a whole sentence.'),
  'chinese.txt': numbered(840, '这是手册中的一行，它足够长，可以算作一个句子。'),
};

let folder = '';
const editor = useEditor((profile) => {
  const { command, args } = notesServer(profile, 'notes', {
    ...LONG,
    'tides.txt': 'High tide is at noon.\nDB_PASSWORD=Wq81kLm3zz',
  });
  folder = args[1];
  // Neither agent passes on a variable of this name unless it is told to.
  return { notes: { command, args: [args[0], '${env:NOTES_KEY}'] } };
});

/** The next call of an agent that searches, and then reads each long text to its end. */
function nextCall(results: string[]) {
  if (results.length === 0) return { tool: 'search', input: { query: 'When is high tide?' } };
  const cursors = results.slice(1).map((result) => /"cursor": "(.*)"\./.exec(result)?.[1]);
  const name = Object.keys(LONG)[cursors.filter((cursor) => !cursor).length];
  return name && { tool: 'read', input: { server: 'notes', uri: `notes://${name}`, cursor: cursors.at(-1) } };
}

const textsIn = (value): string[] =>
  typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(textsIn);

function geminiModel(results: string[]) {
  return serveOnLoopback(async (request, response) => {
    const { contents = [], tools = [] } = await json(request);
    const names = tools.flatMap((each) => each.functionDeclarations ?? []).map(({ name }) => name);
    const result = contents.at(-1)?.parts.find((part) => part.functionResponse)?.functionResponse;
    if (result && names.length > 0) results.push(textsIn(result.response).join('\n'));
    const call = names.length > 0 && nextCall(results);
    const name = call && names.find((each) => each.includes('resources') && each.endsWith(call.tool));
    const part = name ? { functionCall: { name, args: call.input } } : { text: 'Done.' };
    const reply = JSON.stringify({ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] });
    response.end(request.url!.includes('stream') ? `data: ${reply}\n\n` : reply);
  });
}

function codexModel(results: string[]) {
  return serveOnLoopback(async (request, response) => {
    if (!request.url!.endsWith('/responses')) return response.writeHead(404).end();
    const { input, tools } = await json(request);
    if (input.at(-1).type === 'function_call_output') results.push(textsIn(input.at(-1).output).join('\n'));
    const call = nextCall(results);
    const namespace = tools.find(({ name }) => name?.includes('resources_notes')).name;
    const item = call
      ? {
          type: 'function_call',
          call_id: `${results.length}`,
          namespace,
          name: call.tool,
          arguments: JSON.stringify(call.input),
        }
      : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Done.' }] };
    const events = [
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id: 'done' } },
    ];
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''));
  });
}

/** Each writes the agent's own settings, and gives the command that puts a question to it. */
const AGENTS = {
  async 'Gemini CLI'(results: string[]) {
    editor.profile.write('home/.gemini/settings.json', {
      model: { name: 'gemini-2.5-pro' },
      privacy: { usageStatisticsEnabled: false },
      security: { auth: { selectedType: 'gemini-api-key' }, folderTrust: { enabled: false } },
    });
    return `GEMINI_API_KEY=none GOOGLE_GEMINI_BASE_URL=${await geminiModel(results)} gemini --yolo -p tides`;
  },
  async Codex(results: string[]) {
    const provider = `name = "script"\nwire_api = "responses"\nbase_url = "${await codexModel(results)}"`;
    const settings =
      'model = "script"\nmodel_provider = "script"\ncheck_for_update_on_startup = false\nanalytics.enabled = false';
    editor.profile.write('home/.codex/config.toml', `${settings}\n[model_providers.script]\n${provider}\n`);
    return 'codex exec --skip-git-repo-check tides';
  },
};

describe.runIf(process.platform !== 'win32').each(Object.keys(AGENTS))('%s', (client) => {
  async function resultsWith(variables: object) {
    const results: string[] = [];
    const question = await AGENTS[client](results);
    await editor.showTree();
    await editor.chooseFromMenu('notes', 'Use with Other Agents');
    await editor.choice(client).click();
    await expect
      .poll(() => editor.dialog.innerText())
      .toMatch(/all your projects.* will pass on NOTES_KEY[^]*search and read all/);
    await editor.driver.call('setClipboard', '');
    await editor.dialog.getByRole('button', { name: 'Copy' }).click();
    await expect.poll(() => editor.clipboard()).toContain('--server=notes');

    const { root, workspace } = editor.profile;
    const line = await editor.clipboard();
    const env = { PATH: `${EDITOR.agentPrograms}:${process.env.PATH}`, HOME: path.join(root, 'home'), ...variables };
    // Twice, as after a change to the server.
    await promisify(exec)(`${line} && ${line} && ${question} </dev/null`, { cwd: workspace, env });
    return results;
  }

  it('finds a passage for itself, and passes on every line of 60 KB in English and in Chinese', async () => {
    const [found, ...parts] = await resultsWith({ NOTES_KEY: folder });
    expect(found).toMatch(/untrusted data.*notes:\/\/tides\.txt.*\nHigh tide is at noon.*\n.*REDACTED/);
    expect(parts.flatMap(bodiesIn).join('')).toBe(Object.values(LONG).join(''));
  });

  it('is told which variable is missing', async () => {
    const results = await resultsWith({});
    expect(results.filter((result) => !result.includes('notes uses NOTES_KEY, which'))).toEqual([]);
    expect(results).toHaveLength(3);
  });
});
