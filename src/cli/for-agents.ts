// The subcommands whose output is for a model.
import type { Opening } from '../agents/openings';
import type { App } from '../app';
import { oneLine } from '../base/escape';
import { Failure } from '../base/failure';
import { toCaller } from '../delivery/destination';
import { joined } from '../delivery/envelope';
import { newsOf, omissionNotes } from '../delivery/news';
import { isBlocked, keptFromModels } from '../servers/access';
import type { Server } from '../servers/server';
import type { SetMember } from '../sets/set-file';
import type { ContextSet } from '../sets/set-library';
import { problemOfItem, refuseUnreadable, titleOfItem } from '../sets/set-reader';
import { explanationOf, printContent, say } from './output';
import { EXIT, type ExitStatus, type Run } from './subcommands';

export const FOLDER_SERVERS =
  'A server of this folder starts only with --workspace, or if you name its file with --config.';
const SEARCH = { passages: 20, tokens: 4000 };

/** The user has named it, which is their approval. Its items go to stderr, since they may not have written it. */
async function setCalled({ sets }: App, name: string): Promise<ContextSet> {
  const [set] = await sets.named(name);
  refuseUnreadable(set);
  const lines = set.items.flatMap(({ member }) =>
    member ? `  ${member.server}: ${member.uri ?? `${member.prefix}…`}` : [],
  );
  say([`Reading the set "${set.name}" of ${set.path}`, ...lines.map((line) => oneLine(line))].join('\n'));
  if ([...set.servers.values()].includes(undefined)) say(FOLDER_SERVERS);
  return set;
}

export async function printSet({ app, progress }: Run, name: string, budget: number | undefined): Promise<ExitStatus> {
  const user = { approve: () => Promise.resolve(true), progress, isForModel: true };
  const request = await app.setReader.requestFor(await setCalled(app, name), user);
  const standardOutput = toCaller({ method: 'stdout', toChat: false, progress }, budget);
  const { envelopes, leftOut, cursor } = await app.delivery.deliver(request, standardOutput);
  const cut = cursor === undefined ? [] : ['The rest of the set does not fit in --budget.'];
  // An agent at the end of a pipe sees only this stream.
  await printContent([joined(envelopes), ...omissionNotes(leftOut), ...cut].filter(Boolean).join('\n'));
  const reasons = leftOut.map(({ title, failure }) => `Left out ${oneLine(title)}: ${explanationOf(failure)}`);
  for (const message of [oneLine((await newsOf(envelopes)).sentences.join(' '), 1000), ...reasons, ...cut])
    if (message) say(message);
  return leftOut.length + cut.length > 0 ? EXIT.problems : EXIT.done;
}

/** What the arguments name, as it is defined at this moment. Naming a server opens all of its resources. */
export async function openingsOf(
  app: App,
  servers: readonly Server[],
  setNames: readonly string[],
): Promise<Opening[]> {
  const members = new Map<Server, SetMember[]>();
  for (const name of setNames) {
    const set = await setCalled(app, name);
    for (const item of set.items) {
      const server = item.member && set.servers.get(item.member.server);
      if (item.member && server) members.set(server, [...(members.get(server) ?? []), item.member]);
      else say(`Left out ${oneLine(titleOfItem(item))}: ${oneLine(problemOfItem(set, item) ?? '')}`);
    }
  }
  const named = [...new Set([...servers, ...members.keys()])];
  const blocked = named.filter(({ session }) => isBlocked(session.server, app.settings.blockedServers));
  for (const { name } of blocked) say(explanationOf(keptFromModels(name)));
  const open = named.filter((server) => !blocked.includes(server));
  if (open.length === 0) throw new Failure('denied', 'Nothing is left that an agent may read.');
  return open.map((server) => ({ server, members: servers.includes(server) ? undefined : members.get(server) }));
}

export async function search(
  { app, progress }: Run,
  openings: readonly Opening[],
  question: string,
  budget = SEARCH.tokens,
): Promise<ExitStatus> {
  const access = app.accessTo(() => Promise.resolve(openings), explanationOf);
  const limits = { most: SEARCH.passages, tokens: budget };
  const { text, notes } = await progress('Searching', (signal) => access.passages(question, limits, signal));
  const nothing = notes.length > 0 ? 'No passage fits the question in the rest.' : 'No passage fits the question.';
  await printContent(`${[...notes, text || nothing].join('\n')}\n`);
  return text ? EXIT.done : EXIT.problems;
}

export async function serve(
  { app }: Run,
  openings: readonly Opening[],
  chunkBytes: number | undefined,
): Promise<ExitStatus> {
  // The agent may be able to edit a configuration file, and must not start another program by that.
  const ids = new Set(openings.map(({ server }) => server.session.server.id));
  const unchanged = async (): Promise<Opening[]> => {
    await app.registry.all();
    const edited = openings.find(({ server }) => !ids.has(server.session.server.id));
    if (!edited) return [...openings];
    const message = `The definition of ${edited.server.name} has changed. The user has to restart this server.`;
    throw new Failure('denied', message);
  };
  const { serveToAgent } = await import('./agent-server');
  await serveToAgent(app.accessTo(unchanged, explanationOf), {
    names: openings.map(({ server }) => server.name),
    chunkBytes,
  });
  return EXIT.done;
}
