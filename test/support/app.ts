// The whole application on real servers, files and worker threads. Only what an editor would supply is made here.
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';
import { createApp } from '../../src/app';
import { ChatDestinations } from '../../src/delivery/chat-destination';
import { type LocalChat, LocalSession } from '../../src/delivery/local-session';
import type { Request } from '../../src/delivery/request';
import { type Reviewer, toCaller, unwatched } from '../../src/delivery/destination';
import type { Platform } from '../../src/servers/platform';
import type { Target } from '../../src/servers/target';
import { fittedAll } from '../../src/delivery/fitting';
import { Emitter } from '../../src/base/emitter';
import { cancelled } from '../../src/base/failure';
import { MemoryStore } from './memory-store';
import { RpcError, type Script, startWireServer, type WireServer } from './wire-server';

export const NEVER = new AbortController().signal;

/** Text, one item, or several, by URI. `listed` adds to the entry in the list. */
export type Library = Record<string, string | Item | Item[]>;
type Item = { text?: string; blob?: string; uri?: string; mimeType?: string; listed?: object };

/** A server that lists and serves `library` as it is at each request. */
export function serving(library: Library, more: Partial<Script> = {}): Script {
  const itemsOf = (uri: string) =>
    [library[uri]].flat().map((item) => (typeof item === 'string' ? { text: item } : item));
  const handlers: Script['handlers'] = {
    'resources/list': () => ({
      resources: Object.keys(library).map((uri) => ({
        uri,
        name: uri.replace(/.*\//, ''),
        ...itemsOf(uri)[0]?.listed,
      })),
    }),
    'resources/read': ({ uri }) => {
      if (!(uri in library)) throw new RpcError(-32602, 'No such resource');
      return { contents: itemsOf(uri).map((item) => ({ uri, ...item, listed: undefined })) };
    },
  };
  return { wire: 'http', era: 'modern', ...more, handlers: { ...handlers, ...more.handlers } };
}

/** Answers each question as `answers` says, and cancels where it says nothing. */
class ScriptedUser implements Reviewer {
  readonly asked: string[] = [];
  answers: Record<string, string> = {};

  answer<Answer>(question: string) {
    this.asked.push(question);
    return question in this.answers ? Promise.resolve(this.answers[question] as Answer) : Promise.reject(cancelled());
  }

  concern: Reviewer['concern'] = (concern) => this.answer(concern);
  secrets: Reviewer['secrets'] = () => this.answer('secrets');
  part: Reviewer['part'] = async (excerpts, { tokens }) =>
    (await fittedAll(excerpts, await this.answer('part'), tokens))!;
}

/** Like a text tab, it has nobody to ask and no budget. */
export const UNATTENDED = toCaller({ method: 'tab', toChat: false, progress: unwatched() });

/** A user's machine: it outlives the windows that are opened on it. `entry` adds to a server's entry in mcp.json. */
export async function machineWith(scripts: Record<string, Script & { entry?: object }>) {
  const root = mkdtempSync(join(tmpdir(), 'app-'));
  onTestFinished(() => rm(root, { recursive: true, force: true, maxRetries: 20 }));
  const write = (file: string, body: string | object) => {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), typeof body === 'string' ? body : JSON.stringify(body));
  };
  const wires: Record<string, WireServer> = {};
  const servers: Record<string, object> = {};
  for (const [name, script] of Object.entries(scripts)) {
    wires[name] = await startWireServer(script);
    const { launch } = wires[name];
    const where = launch.transport === 'stdio' ? { ...launch, transport: undefined } : { url: launch.url };
    servers[name] = { ...where, ...script.entry };
  }
  write('User/mcp.json', { servers });
  mkdirSync(join(root, 'shop'));

  const settings: Record<string, unknown> = {};
  const workspace = { trusted: true, folders: [{ name: 'shop', path: join(root, 'shop') }] };
  const changed = new Emitter();
  const store = new MemoryStore();
  const logged: string[] = [];
  const platform: Platform = {
    machine: { platform: process.platform, home: root, env: { PATH: process.env.PATH } },
    workspace: () => workspace,
    settings: { get: (key) => settings[key], getOwn: (key) => settings[key] },
    onDidChange: changed.event,
    paths: {
      bundles: resolve('dist'),
      editor: join(root, 'User'),
      snapshots: join(root, 'snapshots'),
      lists: join(root, 'lists'),
      allSnapshots: async () => [],
    },
    store,
    prompts: {
      askApproval: async () => true,
      askInput: async ({ id }) => `typed-${id}`,
      askFor: () => async () => ({ action: 'cancel' }),
      runCommand: async () => undefined,
    },
    browser: { reachable: async (url) => url, open: async () => false },
    log: { server: (_, line) => logged.push(line), trace: () => undefined, error: (error) => logged.push(`${error}`) },
  };
  const set = (name: string, value: unknown) => {
    settings[`mcpResources.${name}`] = value;
    changed.fire();
  };
  return { root, write, wires, servers, store, workspace, logged, set, platform, openWindow: () => windowOn(platform) };
}

async function windowOn(platform: Platform) {
  const app = createApp(platform);
  onTestFinished(() => app.dispose());
  await app.uriSecrets.settled();
  const user = new ScriptedUser();
  const chat = {
    windows: [128_000],
    chips: [] as string[],
    /** Whether Local sessions are the default. */
    isLocal: false,
    dialogs: [] as Parameters<LocalChat['ask']>[],
    /** The text of the newest chip that has any. */
    text: () =>
      readFileSync(
        chat.chips.findLast((path) => !path.endsWith('.png'))!,
        'utf8',
      ),
  };
  const localChat: LocalChat = {
    models: async () => chat.windows.map((maxInputTokens) => ({ name: `m${maxInputTokens}`, maxInputTokens })),
    ask: (...dialog) => (chat.dialogs.push(dialog), user.answer('crowding')),
  };
  const local = new LocalSession(localChat, app.history, app.settings);
  const addChips = async (files, images) => void (chat.chips = [...new Set([...chat.chips, ...files, ...images])]);
  const destinations = new ChatDestinations(addChips, app.history);
  const action = {
    reviewer: user,
    progress: unwatched(),
    budget: () => ({ tokens: app.settings.get('attach.tokenBudget') }),
  };
  /** `wiki docs://a` */
  const target = async (reference: string, more: Partial<Target> = {}): Promise<Target> => {
    const [, server, uri] = /^(\S+) (.*)$/.exec(reference)!;
    return { server: await app.registry.find(server), uri, ...more };
  };
  const deliver = (request: Request) =>
    app.delivery.deliver(
      request,
      destinations.open({ ...action, group: request.group }, chat.isLocal ? local : undefined),
    );
  const attach = async (...references: string[]) =>
    deliver({ targets: await Promise.all(references.map((each) => target(each))) });
  return { app, user, chat, local, action, target, deliver, attach };
}

export async function appWith(scripts: Parameters<typeof machineWith>[0]) {
  const machine = await machineWith(scripts);
  return { ...machine, ...(await machine.openWindow()) };
}
