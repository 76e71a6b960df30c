import * as z from 'zod';
import { cancelled, Failure } from '../../base/failure';
import { digestOf } from '../../base/json-digest';
import type { ServerConfig } from '../server-configs';
import { StoredValue } from '../../base/store';
import { oneLine } from '../../base/escape';
import { isSecretName } from '../../secrets/secret-names';
import { joinCommandLine } from '../command-line';
import { masked } from '../credentials';
import { mapDefinition, referencesIn, type Definition, type Endpoint, type Program } from '../definition';
import { fill, textOf } from '../interpolation';
import type { ApprovalQuestion, Asking, LaunchHost, PromptQueue } from './launch-host';
import { knownValue, projectFolder, type Surroundings } from './variables';
import type { Resolution, StartableConfig } from './resolution';

type Stage = 'definition' | 'env file';

/** What is stored for an approval. */
interface Approval {
  readonly subject: string;
  readonly fingerprint: string;
}

/** Servers that another dialog can show, so that the user is asked once. */
export interface PendingApproval {
  readonly detail: string;
  /** Approves what `detail` shows, and nothing that has changed since. */
  give(): Promise<void>;
}

type Line = readonly [label: string, value: string | undefined];

const MAX_NAME_LENGTH = 60;
const MAX_LINE_LENGTH = 800;
const TOGETHER = { characters: 4000, lines: 50 };
const RISKS = {
  several:
    'Each runs a program with your permissions, or connects to an address, once you use it. Approve only if you trust the author of this workspace’s files.',
  program: 'It runs a program with your permissions. Start it only if you trust the author of this file.',
  connection: 'It connects to the address below. Start it only if you trust the author of this file.',
  sandbox:
    'It asks for a sandbox, which only VS Code itself can provide. Started here, it runs without one, with all your access to files and the network.',
};
const CUT_WARNING = 'Its definition is too long to show in full. Open the file and read it first.';

/** Nothing in the result can start another line, reorder the text or push the rest out of sight. */
function spellOut(text: string): string {
  return text
    .replace(/(?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu, (character) =>
      character === '\n' ? '\\n' : `\\u{${(character.codePointAt(0) ?? 0).toString(16)}}`,
    )
    .replace(/ {4,}/g, (spaces) => ` <${spaces.length} spaces> `);
}

/** Keeps both ends, since padding is put in front of what it should hide. */
function shorten(line: string): string {
  const excess = line.length - MAX_LINE_LENGTH;
  const half = MAX_LINE_LENGTH / 2;
  return excess > 0 ? `${line.slice(0, half)} <${excess} characters not shown> ${line.slice(-half)}` : line;
}

/** Masks only runs that mean nothing to a shell, so that code cannot hide by posing as a password. */
function maskInert(word: string, previous?: string): string {
  return /^[\w.:/?=@%+~#!-]+$/.test(word)
    ? masked(word, previous)
    : word.replace(/&?[\w.:/?=@%+~#-]+/g, (run) => masked(run));
}

function programLines({ command, args, env, inherits }: Program<string>, { cwd, envFile }: Resolution): Line[] {
  const assignments = Object.entries(env).map(([name, value]) => {
    if (value === null) return `no ${name}`;
    return `${name}=${isSecretName(name) ? '***' : joinCommandLine([maskInert(value, `--${name}`)])}`;
  });
  return [
    ['Command', joinCommandLine([command, ...args.map((word, index) => maskInert(word, args[index - 1]))])],
    ['Runs in', cwd],
    ['Environment', [...assignments, ...inherits].join(', ')],
    ['Env file', envFile && `${envFile.path}, which sets ${Object.keys(envFile.values).join(', ') || 'nothing'}`],
  ];
}

function endpointLines({ url, headers, headersHelper, oauth }: Endpoint<string>): Line[] {
  // An address can be spelled so that a reader takes another part of it for the host.
  const host = URL.canParse(url) ? new URL(url).host : '';
  const [apparentHost] = url.replace(/^\w+:\/\//, '').split(/[/?#]/);
  return [
    ['Address', masked(url)],
    ['Host', apparentHost?.toLowerCase() === host ? undefined : host],
    ['Headers', Object.keys(headers).join(', ')],
    ['Gets, at sign-in, a token for', oauth?.resource],
    ['Runs, to get headers', headersHelper],
  ];
}

function variableLines({ entry: { definition, inputs } }: StartableConfig): Line[] {
  const references = referencesIn(definition);
  const taken = references.filter(({ kind }) => ['env', 'config', 'file', 'input', 'command'].includes(kind));
  const commands = references.flatMap(({ kind, name }) => {
    const input = kind === 'input' ? inputs[name] : undefined;
    if (input?.type !== 'command') return kind === 'command' ? name : [];
    return input.args === undefined ? input.command : `${input.command} ${input.args}`;
  });
  return [
    [
      definition.transport === 'stdio' ? 'Variables given to it' : 'Variables sent to it',
      taken.map(({ written }) => written).join(', '),
    ],
    ['Runs in the editor', commands.join(', ')],
  ];
}

function riskOf(definition: Definition<string>): string {
  if (definition.transport === 'stdio') return definition.sandboxed ? RISKS.sandbox : RISKS.program;
  return definition.headersHelper ? RISKS.program : RISKS.connection;
}

/** A server as it would start. */
export interface Candidate {
  readonly config: StartableConfig;
  readonly resolution: Resolution;
}

/** The user's environment stays out of sight. Settings are shown, because a workspace can supply them. */
function shownDefinition({ entry, folder }: StartableConfig, surroundings: Surroundings): Definition<string> {
  return mapDefinition(entry.definition, (template) =>
    textOf(
      fill(template, (reference) =>
        reference.kind === 'env' ? undefined : knownValue(reference, folder, surroundings),
      ),
    ),
  );
}

function factsOf({ config, resolution }: Candidate, surroundings: Surroundings): string[] {
  const shown = shownDefinition(config, surroundings);
  const lines = [
    ...(shown.transport === 'stdio' ? programLines(shown, resolution) : endpointLines(shown)),
    ...variableLines(config),
  ];
  return lines.flatMap(([label, value]) => (value ? `${label}: ${spellOut(value)}` : []));
}

function nameOf({ config }: Candidate): string {
  return oneLine(spellOut(config.server.name), MAX_NAME_LENGTH).replaceAll('"', "'");
}

/** Undefined unless all of it fits in one dialog, and no server needs a warning of its own. */
function describeTogether(all: readonly Candidate[], surroundings: Surroundings): string | undefined {
  const blocks = all.map((each) => [`"${nameOf(each)}"`, ...factsOf(each, surroundings)].join('\n'));
  const detail = [RISKS.several, ...blocks].join('\n\n');
  const wantsSandbox = all.some(({ config }) => riskOf(shownDefinition(config, surroundings)) === RISKS.sandbox);
  const fits = detail.length <= TOGETHER.characters && detail.split('\n').length <= TOGETHER.lines;
  return fits && !wantsSandbox ? detail : undefined;
}

function questionAboutAll(all: readonly Candidate[], surroundings: Surroundings): ApprovalQuestion['together'] {
  const detail = all.length > 1 ? describeTogether(all, surroundings) : undefined;
  if (detail === undefined) return undefined;
  return { count: all.length, message: `Approve these ${all.length} MCP servers of this workspace?`, detail };
}

/** `others` are the servers of the same file that are not approved either. */
function approvalQuestion(
  asked: Candidate,
  others: readonly Candidate[],
  surroundings: Surroundings,
): ApprovalQuestion {
  const { server } = asked.config;
  const [location] = server.locations;
  const file = location ? [`File: ${spellOut(`${location.file}, line ${location.line + 1}`)}`] : [];
  const facts = [...file, ...factsOf(asked, surroundings)];
  const warnings = facts.some((line) => line.length > MAX_LINE_LENGTH) ? [CUT_WARNING] : [];
  return {
    message:
      server.scope === 'workspace'
        ? `Start this workspace's MCP server "${nameOf(asked)}"?`
        : `Start the MCP server "${nameOf(asked)}" without its sandbox?`,
    detail: [riskOf(shownDefinition(asked.config, surroundings)), ...warnings, ...facts.map(shorten)].join('\n\n'),
    location,
    together: questionAboutAll([asked, ...others], surroundings),
  };
}

export function needsApproval({ server, entry }: ServerConfig): boolean {
  return server.scope === 'workspace' || (entry?.definition.transport === 'stdio' && entry.definition.sandboxed);
}

/** Remembers, for each server, the fingerprint of what the user last agreed to start. */
export class Approvals {
  readonly #approved: StoredValue<{ data: Record<string, string> }>;

  constructor(
    private readonly host: LaunchHost,
    private readonly promptQueue: PromptQueue,
    private readonly fingerprint: (value: unknown) => Promise<string>,
  ) {
    const schema = z.object({ data: z.record(z.string(), z.string()) });
    this.#approved = new StoredValue(host.store, { area: 'global', key: 'config.approvals', schema });
  }

  /** `stage` keeps apart the two approvals of a server whose env file is known only once its inputs are. */
  async require(
    candidate: Candidate,
    stage: Stage,
    asking: Asking,
    neighbours?: () => Promise<Candidate[]>,
  ): Promise<void> {
    if (!needsApproval(candidate.config)) return;
    const approval = await this.#approvalOf(candidate, stage);
    if (await this.#isGiven(approval)) return;
    if (!asking.interactive) {
      throw new Failure('denied', 'This server needs your approval.', { needs: 'approval' });
    }
    await this.promptQueue.take(asking.signal, async () => {
      if (await this.#isGiven(approval)) return;
      const waiting = await this.#waiting((await neighbours?.()) ?? [], stage);
      const answer = await this.host.askApproval(
        approvalQuestion(candidate, [...waiting.keys()], this.host.surroundings()),
      );
      if (!answer) throw cancelled('The server was not approved.');
      await this.#give(answer === 'all' ? [approval, ...waiting.values()] : [approval]);
    });
  }

  /** Undefined where none of them waits, or they need dialogs of their own. */
  async pending(candidates: readonly Candidate[]): Promise<PendingApproval | undefined> {
    const waiting = await this.#waiting(candidates, 'definition');
    const detail = waiting.size > 0 ? describeTogether([...waiting.keys()], this.host.surroundings()) : undefined;
    return detail === undefined ? undefined : { detail, give: () => this.#give([...waiting.values()]) };
  }

  forget(): Promise<void> {
    return this.#approved.clear();
  }

  async #waiting(candidates: readonly Candidate[], stage: Stage): Promise<Map<Candidate, Approval>> {
    const waiting = new Map<Candidate, Approval>();
    for (const candidate of candidates.filter(({ config }) => needsApproval(config))) {
      const approval = await this.#approvalOf(candidate, stage);
      if (!(await this.#isGiven(approval))) waiting.set(candidate, approval);
    }
    return waiting;
  }

  async #give(given: readonly Approval[]): Promise<void> {
    const entries = Object.fromEntries(given.map(({ subject, fingerprint }) => [subject, fingerprint]));
    await this.#approved.update((approved) => ({ data: { ...approved?.data, ...entries } }));
  }

  async #approvalOf({ config: { server, entry, folder }, resolution }: Candidate, stage: Stage): Promise<Approval> {
    const project = projectFolder(folder, this.host.surroundings().workspace);
    const subject = digestOf([server.locations[0]?.file, server.name, project?.path, stage]);
    return { subject, fingerprint: await this.fingerprint([subject, resolution, entry.inputs]) };
  }

  async #isGiven({ subject, fingerprint }: Approval): Promise<boolean> {
    return (await this.#approved.read())?.data[subject] === fingerprint;
  }
}
