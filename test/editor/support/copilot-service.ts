// The model behind Copilot sessions, for the editor's own test mode. Its replies follow a script in place of a mind.
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

const MODEL_ID = 'gpt-4.1';
const MODEL = {
  id: MODEL_ID,
  name: 'Recorder',
  vendor: 'OpenAI',
  version: '1',
  object: 'model',
  model_picker_enabled: true,
  is_chat_default: true,
  policy: { state: 'enabled' },
  billing: { is_premium: false, multiplier: 0 },
  supported_endpoints: ['/chat/completions'],
  capabilities: {
    type: 'chat',
    family: MODEL_ID,
    tokenizer: 'o200k_base',
    supports: { streaming: true, tool_calls: true, vision: true },
    limits: {
      max_context_window_tokens: 200_000,
      max_prompt_tokens: 190_000,
      max_output_tokens: 4096,
      vision: { max_prompt_images: 4, max_prompt_image_size: 4_000_000, supported_media_types: ['image/png'] },
    },
  },
};

export interface Prompt {
  text: string;
  imageTypes: string[];
  tools: string[];
}

/** Gets the user's message, yields each call of a tool, and gets its result as a model would. */
export type Agent<Result> = (prompt: Prompt) => Generator<{ name: string; input: object }, Result, string>;

function promptOf({ messages, tools = [] }): Prompt {
  const { content } = messages.at(-1);
  const parts = Array.isArray(content) ? content : [{ text: content }];
  return {
    text: parts.map(({ text }) => text ?? '').join('\n'),
    imageTypes: parts.flatMap(({ image_url }) => /^data:(.*?);/.exec(image_url?.url)?.[1] ?? []),
    tools: tools.map((tool) => tool.function.name),
  };
}

export class CopilotService {
  origin = '';
  #calls = 0;
  #answer: (prompt: Prompt) => { name: string; input: object } | undefined = () => undefined;
  readonly #server = createServer(async (request, response) => {
    const reply = await this.#replyTo(request);
    const isStream = typeof reply === 'string';
    response.writeHead(reply ? 200 : 404, { 'content-type': isStream ? 'text/event-stream' : 'application/json' });
    response.end(isStream ? reply : JSON.stringify(reply));
  });

  async start() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.origin = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  stop() {
    this.#server.close().closeAllConnections();
  }

  /** Has `agent` answer the next message, and gives what it returns. */
  play<Result>(agent: Agent<Result>): Promise<Result> {
    let turn: ReturnType<Agent<Result>> | undefined;
    return new Promise((resolve) => {
      this.#answer = (prompt) => {
        const step = turn ? turn.next(prompt.text) : (turn = agent(prompt)).next();
        if (step.done) resolve(step.value);
        return step.done ? undefined : step.value;
      };
    });
  }

  async #replyTo(request: IncomingMessage) {
    switch (new URL(request.url!, this.origin).pathname) {
      case '/copilot_internal/user':
        return { login: 'tester', chat_enabled: true, copilot_plan: 'individual', endpoints: { api: this.origin } };
      case '/models':
        return { data: [MODEL] };
      case '/models/session':
        return { available_models: [MODEL_ID], selected_model: MODEL_ID, session_token: 'none', expires_at: 2 ** 32 };
      case '/chat/completions':
        return this.#complete(await json(request));
    }
  }

  #complete(body) {
    const prompt = promptOf(body);
    // The session also asks for a title, without tools.
    const call = prompt.tools.length > 0 ? this.#answer(prompt) : undefined;
    const use = call && { name: call.name, arguments: JSON.stringify(call.input) };
    const message = use
      ? { role: 'assistant', tool_calls: [{ index: 0, id: `${++this.#calls}`, type: 'function', function: use }] }
      : { role: 'assistant', content: 'Recorded.' };
    const choice = {
      index: 0,
      finish_reason: use ? 'tool_calls' : 'stop',
      [body.stream ? 'delta' : 'message']: message,
    };
    const usage = { prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 };
    const object = body.stream ? 'chat.completion.chunk' : 'chat.completion';
    const completion = { id: 'recorded', object, created: 0, model: MODEL_ID, usage, choices: [choice] };
    return body.stream ? `data: ${JSON.stringify(completion)}\n\ndata: [DONE]\n\n` : completion;
  }
}
