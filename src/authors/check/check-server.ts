import { attempt, Failure } from '../../base/failure';
import { isRecord } from '../../base/fields';
import { DIRECTORY_TYPE, type Skill } from '../../base/skill';
import { inSlices } from '../../base/slices';
import { counted, formatNumber } from '../../base/wording';
import type { Inspector } from '../../content/inspector';
import type { Session } from '../../servers/session';
import { entriesOfSkill } from '../../servers/skills/skill-index';
import { UriTemplate } from '../../servers/templates/uri-template';
import { checkList } from './entry-checks';
import { type CheckOptions, Examination, type Fields, METHOD_NOT_FOUND, ServerEnded } from './examination';
import type { Report } from './problems';
import { checkRead, readMissing } from './read-checks';
import { checkShape, SHAPES } from './shapes';
import { checkSkills } from './skill-checks';

export const USUAL_READS = 100;
const COMPLETED_TEMPLATES = 20;
const COMPLETED_VARIABLES = 10;
const MOST_TIMEOUTS = 3;

type Entries = ReadonlyMap<string, Fields>;

/** The steps of one check. It only lists, reads, completes and subscribes. */
async function runSteps(exam: Examination): Promise<void> {
  const { report } = exam.options;
  const { hasResources, skills: servesSkills } = exam.connection.info;
  checkHandshake(exam);
  report?.('Listing');
  const resources = await listOf(exam, 'resources/list', 'resources');
  const templates = await listOf(exam, 'resources/templates/list', 'resourceTemplates');
  const skills = servesSkills ? await checkSkills(exam) : [];
  const found = [counted(resources.size, 'resource'), counted(templates.size, 'template')];
  if (servesSkills) found.push(counted(skills.length, 'skill'));
  exam.coverage.unshift(`Listed ${found.join(', ')}.`);
  const hasAny = resources.size + templates.size > 0 || servesSkills !== undefined;
  if (hasAny && !hasResources) reportUndeclared(exam, 'resources/list', 'resources');
  await readListed(exam, resources, skills);
  if (hasAny || hasResources) await readMissing(exam, [...resources.keys()], [...templates.keys()]);
  report?.('Completing');
  for (const template of spreadOver([...templates.keys()], COMPLETED_TEMPLATES)) {
    if (!(await checkCompletion(exam, template))) break;
  }
  report?.('Subscribing');
  await checkSubscriptions(exam, [...resources.keys()][0]);
}

/** Also after a check that was cut short. */
function checkConduct(exam: Examination): void {
  const { strayLines, firstStrayLine, hasLogged } = exam.connection.raw.conduct;
  const { problems } = exam;
  if (strayLines > 0) {
    const came = `It wrote ${counted(strayLines, 'such line')}. The first is ${problems.quote(firstStrayLine)}.`;
    problems.add('stray-output', { method: 'stdout' }, came);
  }
  if (hasLogged && !exam.capabilities.logging) reportUndeclared(exam, 'notifications/message', 'logging');
}

function reportUndeclared(exam: Examination, method: string, capability: string): void {
  const came = `It serves ${capability}, and does not declare "${capability}".`;
  exam.problems.add('undeclared-capability', { method }, came);
}

function checkHandshake(exam: Examination): void {
  const place = { method: exam.isModern ? 'server/discover' : 'initialize' };
  const answer = exam.judge(place, exam.connection.raw.handshake);
  if (answer.type !== 'result') return;
  checkShape<unknown>(exam.problems, place, exam.isModern ? SHAPES.discover : SHAPES.initialize, answer.result);
  if (isRecord(answer.result.capabilities)) exam.capabilities = answer.result.capabilities;
}

async function listOf(exam: Examination, method: string, field: 'resources' | 'resourceTemplates'): Promise<Entries> {
  const { hasResources } = exam.connection.info;
  const { entries, refusal } = await checkList(exam, { method }, field, hasResources ? undefined : exam.briefly());
  if (!refusal || !hasResources) return entries;
  // A list that timed out or was denied has not been checked, and must not pass for a sound one.
  if (field === 'resources' && refusal.failure && refusal.failure.kind !== 'upstream') throw refusal.failure;
  if (field === 'resources') exam.report('list-failed', { method }, refusal);
  else exam.report(refusal.code === METHOD_NOT_FOUND ? 'unserved-capability' : 'request-failed', { method }, refusal);
  return entries;
}

/** From all over a list, since its neighbours tend to be alike. */
function spreadOver<T>(all: readonly T[], size: number): readonly T[] {
  if (all.length <= size) return all;
  return Array.from({ length: size }, (_, index) => all[Math.round((index * (all.length - 1)) / (size - 1 || 1))] as T);
}

/** What makes a server take another way through its code: the type, and the form of the URI apart from its numbers. */
function traitsOf(uri: string, mimeType: unknown): unknown[] {
  const [path = '', query] = uri.slice(0, 500).replace(/\d+/g, '0').split('?');
  const segments = path.split('/').filter(Boolean);
  const last = segments.at(-1) ?? '';
  const [scheme] = path.split(':');
  const oddities = [/%/, /\s/, /#/, /[^ -~]/].map((pattern) => pattern.test(path)).join();
  const extension = /\.\w+$/.exec(last)?.[0];
  const names = query?.replace(/=[^&]*/g, '');
  return [scheme, String(mimeType), extension, segments.length, oddities, names, segments[1], segments.at(-2), last];
}

/** One of every kind of resource, the coarsest kinds first, and then others from all over the list. */
async function sampleOfKinds(
  uris: readonly string[],
  mimeTypeOf: (uri: string) => unknown,
  size: number,
): Promise<readonly string[]> {
  if (uris.length <= size) return uris;
  const examplesByTrait: Map<unknown, string>[] = [];
  await inSlices(0, uris.length, (index) => {
    const uri = uris[index] ?? '';
    for (const [trait, value] of traitsOf(uri, mimeTypeOf(uri)).entries()) {
      const examples = (examplesByTrait[trait] ??= new Map<unknown, string>());
      if (examples.size <= size && !examples.has(value)) examples.set(value, uri);
    }
  });
  // A trait with more values than can be read tells single resources apart, and no kinds.
  const kinds = examplesByTrait.filter((examples) => examples.size <= size).sort((a, b) => a.size - b.size);
  const examples = [...new Set(kinds.flatMap((each) => [...each.values()]))].slice(0, size);
  const isExample = new Set(examples);
  const others = uris.filter((uri) => !isExample.has(uri));
  // The start of the list is an example already.
  return [...examples, ...spreadOver(others, size - examples.length + 1).slice(1)];
}

async function readListed(exam: Examination, resources: Entries, skills: readonly Skill[]): Promise<void> {
  const holders = new Map<string, Skill[]>();
  for (const skill of skills) {
    // A file whose line in the manifest is faulty has been reported for that.
    const isSound = (uri: string): boolean => skill.files === 'dynamic' || skill.files.some((file) => file.uri === uri);
    for (const { uri } of entriesOfSkill(skill))
      if (isSound(uri)) holders.set(uri, [...(holders.get(uri) ?? []), skill]);
  }
  const all = [...new Set([...resources.keys(), ...holders.keys()])];
  const chosen = await sampleOfKinds(all, (uri) => resources.get(uri)?.mimeType, exam.options.reads ?? USUAL_READS);
  exam.unread = all.length;
  let tried = 0;
  let questions = 0;
  let timeouts = 0;
  for (const uri of chosen) {
    if (timeouts === MOST_TIMEOUTS) break;
    tried++;
    exam.options.report?.(`Reading ${formatNumber(tried)} of ${formatNumber(chosen.length)}`);
    const entry = resources.get(uri);
    const answer = await checkRead(exam, uri, entry, holders.get(uri));
    if (answer.type === 'question') questions++;
    if (answer.type !== 'refusal') continue;
    if (answer.failure?.kind === 'timeout') timeouts++;
    // A directory need have no content, and a client may fetch a web address by itself.
    const mayRefuse = entry?.mimeType === DIRECTORY_TYPE || /^https:/i.test(uri);
    if (!mayRefuse) exam.report('read-failed', { method: 'resources/read', uri }, answer);
  }
  if (tried > 0 && timeouts === tried) {
    throw new Failure('timeout', 'Every read timed out, so no content was checked.', { needs: 'longer-timeout' });
  }
  exam.unread = all.length - tried + timeouts + questions;
  if (all.length > 0)
    exam.coverage.push(`Read ${formatNumber(all.length - exam.unread)} of ${counted(all.length, 'resource')}.`);
  if (timeouts === MOST_TIMEOUTS) exam.coverage.push(`Reading stopped after ${MOST_TIMEOUTS} timeouts.`);
  if (questions > 0)
    exam.coverage.push(`${counted(questions, 'read')} asked a question, which a check does not answer.`);
}

/** Takes the first suggestion for each variable, and reads the result. Says whether other templates are worth a try. */
async function checkCompletion(exam: Examination, uriTemplate: string): Promise<boolean> {
  const { hasCompletions } = exam.connection.info;
  // The list's check has reported one that is malformed.
  const template = attempt(() => new UriTemplate(uriTemplate));
  const variables = template?.variables ?? [];
  const place = { method: 'completion/complete', uri: uriTemplate };
  const values = new Map<string, string | undefined>();
  for (const { name, isOptional } of variables.slice(0, COMPLETED_VARIABLES)) {
    const params = {
      ref: { type: 'ref/resource', uri: uriTemplate },
      argument: { name, value: '' },
      context: { arguments: Object.fromEntries(values) },
    };
    const isDeclared = exam.capabilities.completions !== undefined;
    const answer = await exam.ask(place, params, isDeclared ? undefined : exam.briefly());
    if (answer.type !== 'result') {
      const isMissing = answer.type === 'refusal' && answer.code === METHOD_NOT_FOUND;
      if (isDeclared) exam.report(isMissing ? 'unserved-capability' : 'request-failed', place, answer);
      return isDeclared && !isMissing && !(answer.type === 'refusal' && answer.failure);
    }
    const first = checkShape(exam.problems, place, SHAPES.completion, answer.result, 'invalid-completion')?.completion
      .values[0];
    if (first !== undefined && !hasCompletions) {
      reportUndeclared(exam, place.method, 'completions');
      return false;
    }
    if (first !== undefined || isOptional) values.set(name, first);
  }
  // Suggestions need not go together, so a refusal is no problem.
  const isFilled = variables.length > 0 && values.size === variables.length;
  if (template && isFilled && exam.options.reads !== 0) await checkRead(exam, template.expand(values));
  return true;
}

async function checkSubscriptions(exam: Examination, uri: string | undefined): Promise<void> {
  const declared = isRecord(exam.capabilities.resources) ? exam.capabilities.resources : {};
  if (uri !== undefined) await trySubscription(exam, uri, declared.subscribe === true);
  // An older server is not asked for changes to its lists.
  if (exam.isModern && declared.listChanged === true) await trySubscription(exam, undefined, true);
}

async function trySubscription(exam: Examination, uri: string | undefined, isDeclared: boolean): Promise<void> {
  const feature = uri === undefined ? 'listChanged' : 'subscribe';
  const place = { method: exam.isModern ? 'subscriptions/listen' : 'resources/subscribe' };
  const patience = isDeclared ? undefined : exam.briefly();
  try {
    const isServed = await exam.connection.raw.acceptsSubscription(uri, patience ?? exam.options.signal);
    if (isServed === isDeclared) return;
    const came = isServed
      ? `It accepts a subscription, and does not declare "resources.${feature}".`
      : `It declares "resources.${feature}", and refuses the subscription or has no stream for it.`;
    exam.problems.add('subscription', place, came);
  } catch (error) {
    const refusal = exam.refusalOf(place, error, patience);
    if (isDeclared) exam.report('subscription', place, refusal, `It declares "resources.${feature}", and`);
  }
}

/** All that this client forgives and that a strict one would refuse, by the rules of the server's own revision. */
export function checkServer(session: Session, inspector: Inspector, options: CheckOptions): Promise<Report> {
  return session.use({ interactive: true, signal: options.signal }, async (connection) => {
    const exam = new Examination(connection, session.secrets, inspector, options);
    try {
      await runSteps(exam);
    } catch (error) {
      if (!(error instanceof ServerEnded)) throw error;
      exam.coverage.push('The server ended, so the check is not complete.');
    }
    checkConduct(exam);
    const { problems, coverage, unread } = exam;
    return { revision: problems.revision, groups: problems.groups, coverage, unread };
  });
}
