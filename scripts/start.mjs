// npm start [-- --vscode 1.99|1.114|1.139] [--code-server] [--port N]: opens VS Code with the extension and the sample server.
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { serve } from './lib/code-server.mjs';
import { EDITOR_OPTIONS, ensureEditor, installedEditor } from './lib/editor.mjs';
import { main, run } from './lib/processes.mjs';
import { Profile } from './lib/profile.mjs';
import { packageQuietly, root } from './lib/project.mjs';

const NEXT_STEP = 'Choose MCP Resources in the activity bar, expand "tidewater", and select welcome.md.';

async function openOnDesktop({ cli: [command, ...args] }, profile) {
  console.log(`Opening VS Code. ${NEXT_STEP} Close the window to stop.`);
  await run(command, [...args, ...profile.flags, '--disable-workspace-trust', '--wait', profile.workspace]);
}

async function openInBrowser({ cli }, profile, port) {
  const { address, ended } = await serve(cli, profile, { port });
  console.log(`\nVS Code is running at\n\n    ${address}\n\n${NEXT_STEP} Press Ctrl+C to stop.`);
  await ended;
}

await main(async () => {
  const options = parseArgs({ options: { ...EDITOR_OPTIONS, port: { type: 'string' } } }).values;
  const editor = installedEditor(options) ?? (await ensureEditor(options));
  const profile = new Profile({ 'chat.defaultToCopilotHarness': true });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => process.exit());
  process.once('exit', () => profile.remove());

  const vsix = path.join(profile.root, 'extension.vsix');
  await packageQuietly(vsix);
  console.log(`Installing it into a throw-away profile, ${profile.root}.`);
  await profile.install(editor, vsix);
  profile.setUserServers({ tidewater: profile.sampleServer });
  const sets = fs.readFileSync(path.join(root, 'media/sample-sets.json'), 'utf8');
  profile.write('workspace/.vscode/mcp-context.json', sets.replaceAll('"sample"', '"tidewater"'));
  await (editor.inBrowser ? openInBrowser(editor, profile, options.port) : openOnDesktop(editor, profile));
});
