// A second extension. It lets the tests do what any extension can, and is the language model that chat talks to.
/* eslint-disable @typescript-eslint/no-require-imports -- the editor loads this file as it is */
const { createServer } = require('node:http');
const { json } = require('node:stream/consumers');
const vscode = require('vscode');

const UNDER_TEST = 'mcp-resource-browser.mcp-resource-browser';
const prompts = [];

const textOf = (parts) =>
  parts.map((part) => (typeof part.value === 'string' ? part.value : textOf(part.content ?? []))).join('');

const recorder = {
  provideLanguageModelChatInformation: () => [
    {
      id: 'recorder',
      name: 'Recorder',
      family: 'recorder',
      version: '1',
      maxInputTokens: 128_000,
      maxOutputTokens: 4096,
      capabilities: { imageInput: true, toolCalling: true },
    },
  ],
  provideTokenCount: async (_model, input) => Math.ceil((input.content ? textOf(input.content) : input).length / 4),
  async provideLanguageModelChatResponse(_model, messages, options, progress) {
    const parts = messages.flatMap((message) => message.content);
    const images = parts.filter((part) => part.mimeType?.startsWith('image/'));
    prompts.push({
      text: messages.map((message) => textOf(message.content)).join('\n'),
      imageTypes: images.map((image) => image.mimeType),
      tools: (options.tools ?? []).map((tool) => tool.name),
    });
    progress.report(new vscode.LanguageModelTextPart('Recorded.'));
  },
};

/** A stall is time in which the extension host was busy without a break. A wait for a processor is none. */
function watchStalls() {
  const clocks = () => {
    const { user, system } = process.cpuUsage();
    return { wall: performance.now(), busy: (user + system) / 1000 };
  };
  let last = clocks();
  let longest = 0;
  const timer = setInterval(() => {
    const now = clocks();
    longest = Math.max(longest, Math.min(now.wall - last.wall, now.busy - last.busy));
    last = now;
  }, 2);
  actions.longestStall = () => {
    clearInterval(timer);
    return longest;
  };
}

const actions = {
  watchStalls,
  api: async (method, ...args) => (await vscode.extensions.getExtension(UNDER_TEST).activate())[method](...args),
  command: (id, ...args) => vscode.commands.executeCommand(id, ...args),
  configure: (key, value) => vscode.workspace.getConfiguration().update(key, value, vscode.ConfigurationTarget.Global),
  extensionState(id) {
    const extension = vscode.extensions.getExtension(id);
    return extension ? (extension.isActive ? 'active' : 'enabled') : 'absent';
  },
  invokeTool: async (name, input) => textOf((await vscode.lm.invokeTool(name, { input })).content),
  // A sign-in brings a default model. Without one, code-server runs no tool of an extension.
  offerDefaultModel() {
    const models = recorder.provideLanguageModelChatInformation().map((model) => ({ ...model, isDefault: true }));
    vscode.lm.registerLanguageModelChatProvider('copilot', {
      ...recorder,
      provideLanguageModelChatInformation: () => models,
    });
  },
  prompts: () => prompts,
  clipboard: () => vscode.env.clipboard.readText(),
  setClipboard: (text) => vscode.env.clipboard.writeText(text),
  setting: (key) => vscode.workspace.getConfiguration().get(key),
  problems: () =>
    vscode.languages
      .getDiagnostics()
      .flatMap(([, diagnostics]) => diagnostics.map(({ range, message }) => `${range.start.line + 1}: ${message}`)),
  openTerminal: () => vscode.window.createTerminal({ shellPath: '/bin/bash' }).show(),
  hasShellIntegration: () => Boolean(vscode.window.activeTerminal?.shellIntegration),
  typeInTerminal: (text) => vscode.window.activeTerminal.sendText(text, false),
};

async function answer(request, response) {
  const [action, ...args] = await json(request);
  try {
    response.end(JSON.stringify({ value: await actions[action](...args) }));
  } catch (error) {
    response.end(JSON.stringify({ error: { message: error.message, kind: error.kind } }));
  }
}

exports.activate = ({ subscriptions }) => {
  const server = createServer(answer).listen(process.env.TEST_DRIVER_SOCKET);
  subscriptions.push({ dispose: () => server.close() });
  // VS Code 1.99 takes no models from extensions.
  vscode.lm.registerLanguageModelChatProvider?.('recorder', recorder);
};
