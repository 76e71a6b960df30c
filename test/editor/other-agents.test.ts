import { exec } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { serveOnLoopback } from '../mcp/authorization-server';
import { useEditor } from './support/editor';
import { EDITOR } from './support/launch';
import { notesServer } from './support/servers';

const editor = useEditor((profile) => ({
  notes: notesServer(profile, 'notes', { 'tides.txt': 'High tide is at noon.\nDB_PASSWORD=Wq81kLm3zz' }),
}));

/** Stands in for Gemini: it asks for one search, and records what comes back. */
async function searchingModel(results: unknown[]) {
  return serveOnLoopback(async (request, response) => {
    const { contents = [], tools = [] } = JSON.parse(Buffer.concat(await request.toArray()).toString());
    const result = contents.flatMap(({ parts }) => parts).find((part) => part.functionResponse);
    const tool = tools
      .flatMap((each) => each.functionDeclarations ?? [])
      .find(({ name }) => /resources.*search$/.test(name));
    if (result) results.push(result);
    const part =
      tool && !result
        ? { functionCall: { name: tool.name, args: { query: 'When is high tide?' } } }
        : { text: 'Done.' };
    const reply = JSON.stringify({ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] });
    response.end(request.url!.includes('stream') ? `data: ${reply}\n\n` : reply);
  });
}

it.runIf(process.platform !== 'win32')(
  'Gemini CLI, set up by the line that it gives, finds a passage for itself',
  async () => {
    const { profile } = editor;
    await editor.showTree();
    await editor.chooseFromMenu('notes', 'Use with Other Agents');
    await editor.choice('Gemini CLI').click();
    await expect
      .poll(() => editor.dialog.innerText())
      .toMatch(/gemini mcp add[^]*search and read all of its resources/);
    await editor.dialog.getByRole('button', { name: 'Copy' }).click();
    await expect.poll(() => editor.clipboard()).toMatch(/^gemini mcp add .* serve --server=notes/);

    const results: unknown[] = [];
    profile.write('home/.gemini/settings.json', {
      model: { name: 'gemini-2.5-pro' },
      privacy: { usageStatisticsEnabled: false },
      security: { auth: { selectedType: 'gemini-api-key' }, folderTrust: { enabled: false } },
    });
    const env = {
      PATH: `${EDITOR.agentPrograms}:${process.env.PATH}`,
      HOME: path.join(profile.root, 'home'),
      GEMINI_API_KEY: 'none',
      GOOGLE_GEMINI_BASE_URL: await searchingModel(results),
    };
    await promisify(exec)(`${await editor.clipboard()} && gemini --yolo -p tides </dev/null`, {
      cwd: profile.workspace,
      env,
    });
    expect(JSON.stringify(results)).toMatch(/untrusted data.*notes:\/\/tides\.txt.*High tide is at noon.*REDACTED/);
  },
);
