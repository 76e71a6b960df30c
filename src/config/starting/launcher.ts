import { randomBytes } from 'node:crypto';
import * as z from 'zod';
import { Emitter } from '../../base/emitter';
import { cancelled, Failure, toFailure } from '../../base/failure';
import {
  type ConfiguredServer,
  type Launch,
  originOf,
  type RemoteLaunch,
  type StdioLaunch,
} from '../../base/configured-server';
import { type Endpoint, isAddress, mapDefinition, type Program } from '../definition';
import { digestOf, keyedDigestOf } from '../../base/json-digest';
import { type Template, textOf } from '../interpolation';
import { type Store, StoredValue } from '../../base/store';
import { asOutsideTheEditor, type Format } from '../formats';
import { pathsOf, variableName, type Machine } from '../machine';
import { parseJson } from '../../base/exact-json';
import { Approvals, type Candidate, needsApproval, type PendingApproval } from './approvals';
import { Inputs } from './inputs';
import { enforcePolicy } from './policy';
import { type Asking, type LaunchHost, PromptQueue } from './launch-host';
import { clientVariables, type Resolution, resolve, type StartableConfig } from './resolution';
import { secretsOf } from './launch-secrets';
import type { Answers } from './variables';

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t\x20-\x7e\x80-\xff]*$/;

export interface PreparedLaunch {
  readonly launch: Launch;
  /** A keyed hash of the resolved definition. It changes with the credentials and reveals none. */
  readonly fingerprint: string;
  /** Values that must not appear in logs or messages: its passwords, tokens and keys. */
  readonly secrets: readonly string[];
}

interface Started extends Candidate {
  readonly answers: Answers;
}

/** Hashes under a key that is made on first use and kept in secret storage. */
function fingerprinter(store: Store): (value: unknown) => Promise<string> {
  const schema = z.object({ data: z.string() });
  const stored = new StoredValue(store, { area: 'secret', key: 'config.fingerprintKey', schema });
  let key: { data: string } | undefined;
  return async (value) => {
    key ??= (await stored.read()) ?? (await stored.update((made) => made ?? { data: randomBytes(32).toString('hex') }));
    return keyedDigestOf(value, key.data);
  };
}

/** The only way from a configured server to a launch: off switches, then approval, then inputs and whatever runs. */
export class GuardedLauncher {
  readonly #changed = new Emitter<string>();
  /** The key of a server whose last launch is no longer what it would be started with. */
  readonly onDidChangeLaunch = this.#changed.event;
  readonly #started = new Map<string, Started>();
  readonly #fingerprint: (value: unknown) => Promise<string>;
  readonly #approvals: Approvals;
  readonly #inputs: Inputs;

  constructor(private readonly host: LaunchHost) {
    const promptQueue = new PromptQueue();
    this.#fingerprint = fingerprinter(host.store);
    this.#approvals = new Approvals(host, promptQueue, this.#fingerprint);
    this.#inputs = new Inputs(host, promptQueue);
  }

  /** Asks for approval and inputs where needed, or else fails as `denied`. A refusal fails as `cancelled`. */
  async prepare(server: ConfiguredServer, asking: Asking): Promise<PreparedLaunch> {
    try {
      const started = await this.#authorize(server, asking);
      const { config, answers, resolution } = started;
      const launch = await this.#launch(started, asking.signal);
      const headers = launch.transport === 'stdio' ? undefined : launch.headers;
      const fingerprint = await this.#fingerprint([originOf(server).id, resolution, headers]);
      if (asking.signal.aborted) throw cancelled();
      this.#started.set(server.key, started);
      this.#watchEnvFiles();
      const { machine } = this.host.surroundings();
      const secrets = secretsOf(launch, config.entry, { ...answers, ...resolution.fromFiles?.values }, machine);
      return { launch: withoutUnfilledHeaders(launch, config), fingerprint, secrets };
    } catch (error) {
      throw toFailure(error);
    }
  }

  /**
   * Changes with the definition and with the values of its variables and files. It asks nothing and runs nothing, so
   * inputs are no part of it. Undefined for a server that cannot start as it is.
   */
  async identityOf(server: ConfiguredServer): Promise<string | undefined> {
    try {
      return await this.#fingerprint([server.id, (await this.#candidateOf(server)).resolution]);
    } catch {
      // Its next start says why.
      return undefined;
    }
  }

  /** Call when something that definitions draw on may have changed: an env file, a setting, the folders. */
  async recheck(): Promise<void> {
    const ids = new Set((await this.host.configs()).map(({ server }) => server.id));
    for (const [key, started] of [...this.#started]) {
      const { config, answers, resolution } = started;
      // What can no longer be resolved has changed, and the next start says why.
      const now = ids.has(config.server.id) ? await this.#resolve(config, answers).catch(() => null) : undefined;
      if (this.#started.get(key) !== started) continue;
      // An edited definition has a new id, which is announced with the list.
      if (now === undefined) this.#started.delete(key);
      else if (digestOf(now) !== digestOf(resolution)) this.#withdraw(key);
    }
    this.#watchEnvFiles();
  }

  /** For values that the user has typed already, which then need not be asked for. */
  async saveInputs({ id }: ConfiguredServer, answers: Answers): Promise<void> {
    const config = (await this.host.configs()).find(({ server }) => server.id === id);
    if (config?.entry && Object.keys(answers).length > 0)
      await this.#inputs.save({ ...config, entry: config.entry }, answers);
  }

  async resetInputs(server: ConfiguredServer): Promise<void> {
    await this.#inputs.reset(server);
    if (Object.keys(this.#started.get(server.key)?.answers ?? {}).length > 0) this.#withdraw(server.key);
  }

  async pendingApproval(servers: readonly ConfiguredServer[]): Promise<PendingApproval | undefined> {
    return this.#approvals.pending(await this.#candidatesOf(servers));
  }

  async forgetApprovals(): Promise<void> {
    await this.#approvals.forget();
    for (const [key, { config }] of [...this.#started]) if (needsApproval(config)) this.#withdraw(key);
  }

  async #authorize(server: ConfiguredServer, asking: Asking): Promise<Started> {
    const candidate = await this.#candidateOf(server);
    const { config, resolution: reviewed } = candidate;
    await this.#approvals.require(candidate, 'definition', asking, () => this.#neighboursOf(server));
    await this.#startable(server);
    const answers = await this.#inputs.collect(config, asking);
    const resolution = await this.#resolve(config, answers);
    if (resolution.envFile && !reviewed.envFile)
      await this.#approvals.require({ config, resolution }, 'env file', asking);
    // A question can stay open for long, and what starts must be what was shown.
    await this.#startable(server);
    const isAsShown =
      digestOf([await this.#resolve(config, {}), resolution.envFile]) ===
      digestOf([reviewed, reviewed.envFile ?? resolution.envFile]);
    return isAsShown ? { config, answers, resolution } : this.#authorize(server, asking);
  }

  /** The other servers of its workspace file. */
  async #neighboursOf({ id, locations: [location] }: ConfiguredServer): Promise<Candidate[]> {
    const others = (await this.host.configs()).filter(
      ({ server }) => server.id !== id && server.scope === 'workspace' && server.locations[0]?.file === location?.file,
    );
    return this.#candidatesOf(others.map(({ server }) => server));
  }

  /** One that cannot start as it is says why at its own start. */
  async #candidatesOf(servers: readonly ConfiguredServer[]): Promise<Candidate[]> {
    const candidates = await Promise.allSettled(servers.map((server) => this.#candidateOf(server)));
    return candidates.flatMap((each) => (each.status === 'fulfilled' ? each.value : []));
  }

  async #candidateOf(server: ConfiguredServer): Promise<Candidate> {
    const config = await this.#startable(server);
    return { config, resolution: await this.#resolve(config, {}) };
  }

  async #startable({ id }: ConfiguredServer): Promise<StartableConfig> {
    const config = (await this.host.configs()).find(({ server }) => server.id === id);
    const unusable = config?.server.unusable;
    if (unusable) throw new Failure(unusable.reason === 'disabled' ? 'denied' : 'unavailable', unusable.message);
    if (!config?.entry) throw cancelled('The definition of this server has changed. Connect again.');
    return { ...config, entry: config.entry };
  }

  async #resolve(config: StartableConfig, answers: Answers): Promise<Resolution> {
    const surroundings = this.host.surroundings();
    const resolution = await resolve(config, answers, surroundings);
    enforcePolicy(config.server.name, resolution.definition, surroundings.settings);
    return resolution;
  }

  async #launch({ config, resolution }: Started, signal: AbortSignal): Promise<Launch> {
    const definition = mapDefinition(resolution.definition, textOf);
    const surroundings = this.host.surroundings();
    const { machine } = surroundings;
    const fromClient = clientVariables(config, surroundings);
    if (definition.transport === 'stdio')
      return stdioLaunch(definition, resolution, config.entry.format, machine, fromClient);
    if (!definition.headersHelper) return remoteLaunch(definition, {});
    const env = {
      ...machine.env,
      ...fromClient,
      ELECTRON_RUN_AS_NODE: undefined,
      CLAUDE_CODE_MCP_SERVER_NAME: config.server.name,
      CLAUDE_CODE_MCP_SERVER_URL: definition.url,
    };
    const output = await this.host.runHelper(definition.headersHelper, { cwd: resolution.cwd, env }, signal);
    return remoteLaunch(definition, parseHelperOutput(output));
  }

  #withdraw(key: string): void {
    this.#started.delete(key);
    this.#changed.fire(key);
  }

  #watchEnvFiles(): void {
    const resolutions = [...this.#started.values()].map(({ resolution }) => resolution);
    this.host.watchEnvFiles(
      resolutions.flatMap(({ envFile, fromFiles }) => [envFile?.path ?? [], fromFiles?.files ?? []].flat()),
    );
  }
}

function stdioLaunch(
  { command, args, env: own, inherits }: Program<string>,
  { cwd, envFile }: Resolution,
  format: Format,
  machine: Machine,
  fromClient: Readonly<Record<string, string>>,
): StdioLaunch {
  const env = new Map<string, string>();
  const isInherited = format.inherits ?? asOutsideTheEditor;
  const asked = new Set(inherits.map((name) => variableName(machine, machine.env, name)));
  for (const [name, value] of Object.entries(machine.env)) {
    if (value !== undefined && (asked.has(name) || isInherited(name, value, machine.platform))) env.set(name, value);
  }
  const keyOf = (name: string): string => variableName(machine, Object.fromEntries(env), name);
  for (const [name, value] of Object.entries({ ...fromClient, ...envFile?.values })) env.set(keyOf(name), value);
  for (const [name, value] of Object.entries(own)) {
    const key = keyOf(name);
    const inherited = format.appendsPath && key === keyOf('PATH') ? env.get(key) : undefined;
    if (value === null) env.delete(key);
    else env.set(key, inherited ? inherited + pathsOf(machine).delimiter + value : value);
  }
  if (!command)
    throw new Failure('unavailable', 'The "command" of this server is empty. Set the variable that it uses.');
  return { transport: 'stdio', command, args, cwd: cwd ?? machine.home, env: Object.fromEntries(env) };
}

function parseHelperOutput(output: string): Record<string, string> {
  const { data } = z.record(z.string(), z.string()).safeParse(parseJson(output));
  if (data) return data;
  // The parser's own message would quote the output, which holds credentials.
  throw new Failure('unavailable', 'The "headersHelper" of this server must print a JSON object of names and texts.');
}

function remoteLaunch(
  { transport, url, headers: own, oauth }: Endpoint<string>,
  fromHelper: Readonly<Record<string, string>>,
): RemoteLaunch {
  if (!isAddress(url)) {
    const remedy = 'It must start with http:// or https://, and each variable in it must be set.';
    throw new Failure('unavailable', `The "url" of this server is not an address. ${remedy}`);
  }
  const headers = new Map<string, [string, string]>();
  for (const [name, written] of [...Object.entries(own), ...Object.entries(fromHelper)]) {
    const value = written.trim();
    if (!HEADER_NAME.test(name) || !HEADER_VALUE.test(value)) {
      const cause = 'holds a line break or another character that HTTP does not allow there';
      const message = `The header ${JSON.stringify(name)} ${cause}. Correct it, or the value that it uses.`;
      throw new Failure('unavailable', message);
    }
    if (value) headers.set(name.toLowerCase(), [name, value]);
  }
  return { transport, url, headers: Object.fromEntries(headers.values()), oauth };
}

/** A header that lacks its variable is not sent: a server takes a bare `Bearer` for a wrong token, and not for none. */
function withoutUnfilledHeaders(launch: Launch, { server, entry: { definition } }: StartableConfig): Launch {
  if (launch.transport === 'stdio' || definition.transport === 'stdio') return launch;
  const isUnset = (part: Template[number]): boolean =>
    typeof part !== 'string' && !!server.unsetVariables?.includes(part.name);
  const filled = Object.entries(launch.headers).filter(([name]) => !definition.headers[name]?.some(isUnset));
  return { ...launch, headers: Object.fromEntries(filled) };
}
