import { Failure } from '../../base/failure';
import { isRecord } from '../../base/fields';
import type { Inspector } from '../../content/inspector';
import { DIRECTORY_TYPE, type Skill } from '../../base/skill';
import { counted, formatNumber } from '../../base/wording';
import type { Session } from '../../servers/session';
import { entriesOfSkill } from '../../servers/skills/skill-index';
import { UriTemplate } from '../../servers/templates/uri-template';
import { EntryChecker } from './entry-checks';
import { Examination, METHOD_NOT_FOUND, ServerEnded } from './examination';
import type { Report } from './problems';
import { ReadChecker } from './read-checks';
import { sampleOfKinds, spreadOver } from './sample';
import { checkShape, SHAPES } from './shapes';
import { checkSkills } from './skill-checks';

export const USUAL_READS = 100;
const COMPLETED_TEMPLATES = 20;
const COMPLETED_VARIABLES = 10;
const MOST_TIMEOUTS = 3;

type Entries = ReadonlyMap<string, Readonly<Record<string, unknown>>>;

export interface CheckOptions {
  /** The most listed resources to read. */
  readonly reads?: number | undefined;
  readonly signal: AbortSignal;
  readonly report?: (message: string) => void;
}

function parseTemplate(source: string): UriTemplate | undefined {
  try {
    return new UriTemplate(source);
  } catch {
    // The list's check has reported it.
    return undefined;
  }
}

/** The steps of one check. It only lists, reads, completes and subscribes. */
class ServerCheck {
  readonly #reader: ReadChecker;
  /** How many listed resources no answer was seen of. */
  unread = 0;
  #capabilities: Readonly<Record<string, unknown>> = {};

  constructor(
    private readonly exam: Examination,
    inspector: Inspector,
    private readonly options: CheckOptions,
  ) {
    this.#reader = new ReadChecker(exam, inspector);
  }

  async run(): Promise<void> {
    const { exam } = this;
    const { hasResources, skills: servesSkills } = exam.connection.info;
    this.#checkHandshake();
    this.options.report?.('Listing');
    const resources = await this.#list('resources/list', 'resource');
    const templates = await this.#list('resources/templates/list', 'template');
    const skills = servesSkills ? await checkSkills(exam) : [];
    const found = [counted(resources.size, 'resource'), counted(templates.size, 'template')];
    exam.coverage.unshift(
      `Listed ${[...found, ...(servesSkills ? [counted(skills.length, 'skill')] : [])].join(', ')}.`,
    );
    const hasAny = resources.size + templates.size > 0 || servesSkills !== undefined;
    if (hasAny && !hasResources) this.#undeclared('resources/list', 'resources');
    await this.#readListed(resources, skills);
    if (hasAny || hasResources) await this.#reader.readMissing(resources, [...templates.keys()]);
    this.options.report?.('Completing');
    for (const template of spreadOver([...templates.keys()], COMPLETED_TEMPLATES)) {
      if (!(await this.#complete(template))) break;
    }
    this.options.report?.('Subscribing');
    await this.#subscribe([...resources.keys()][0]);
  }

  /** Also after a check that was cut short. */
  checkConduct(): void {
    const { strayLines, firstStrayLine, hasLogged } = this.exam.connection.raw.conduct;
    const { problems } = this.exam;
    if (strayLines > 0) {
      const came = `It wrote ${counted(strayLines, 'such line')}. The first is ${problems.quote(firstStrayLine)}.`;
      problems.add('stray-output', { method: 'stdout' }, came);
    }
    if (hasLogged && !this.#capabilities.logging) this.#undeclared('notifications/message', 'logging');
  }

  #undeclared(method: string, capability: string): void {
    this.exam.problems.add(
      'undeclared-capability',
      { method },
      `It serves ${capability}, and does not declare "${capability}".`,
    );
  }

  #checkHandshake(): void {
    const { exam } = this;
    const place = { method: exam.isModern ? 'server/discover' : 'initialize' };
    const answer = exam.judge(place, exam.connection.raw.handshake);
    if (answer.type !== 'result') return;
    checkShape<unknown>(exam.problems, place, exam.isModern ? SHAPES.discover : SHAPES.initialize, answer.result);
    if (isRecord(answer.result.capabilities)) this.#capabilities = answer.result.capabilities;
  }

  async #list(method: string, kind: 'resource' | 'template'): Promise<Entries> {
    const { exam } = this;
    const { hasResources } = exam.connection.info;
    const checker = new EntryChecker(exam.problems, method, kind, exam.secrets);
    const field = kind === 'resource' ? 'resources' : 'resourceTemplates';
    const refusal = await exam.walk({ method }, field, checker.check, hasResources ? undefined : exam.briefly());
    if (!refusal || !hasResources) return checker.entries;
    // A list that timed out or was denied has not been checked, and must not pass for a sound one.
    if (kind === 'resource' && refusal.failure && refusal.failure.kind !== 'upstream') throw refusal.failure;
    if (kind === 'resource') exam.report('list-failed', { method }, refusal);
    else exam.report(refusal.code === METHOD_NOT_FOUND ? 'unserved-capability' : 'request-failed', { method }, refusal);
    return checker.entries;
  }

  async #readListed(resources: Entries, skills: readonly Skill[]): Promise<void> {
    const { exam } = this;
    const holders = new Map<string, Skill[]>();
    for (const skill of skills) {
      // A file whose line in the manifest is faulty has been reported for that.
      const isSound = (uri: string): boolean =>
        skill.files === 'dynamic' || skill.files.some((file) => file.uri === uri);
      for (const { uri } of entriesOfSkill(skill))
        if (isSound(uri)) holders.set(uri, [...(holders.get(uri) ?? []), skill]);
    }
    const all = [...new Set([...resources.keys(), ...holders.keys()])];
    const chosen = await sampleOfKinds(all, (uri) => resources.get(uri)?.mimeType, this.options.reads ?? USUAL_READS);
    this.unread = all.length;
    let tried = 0;
    let questions = 0;
    let timeouts = 0;
    for (const uri of chosen) {
      if (timeouts === MOST_TIMEOUTS) break;
      tried++;
      this.options.report?.(`Reading ${formatNumber(tried)} of ${formatNumber(chosen.length)}`);
      const entry = resources.get(uri);
      const answer = await this.#reader.read(uri, entry, holders.get(uri));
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
    this.unread = all.length - tried + timeouts + questions;
    if (all.length > 0)
      exam.coverage.push(`Read ${formatNumber(all.length - this.unread)} of ${counted(all.length, 'resource')}.`);
    if (timeouts === MOST_TIMEOUTS) exam.coverage.push(`Reading stopped after ${MOST_TIMEOUTS} timeouts.`);
    if (questions > 0)
      exam.coverage.push(`${counted(questions, 'read')} asked a question, which a check does not answer.`);
  }

  /** Takes the first suggestion for each variable, and reads the result. Says whether other templates are worth a try. */
  async #complete(uriTemplate: string): Promise<boolean> {
    const { exam } = this;
    const { hasCompletions } = exam.connection.info;
    const template = parseTemplate(uriTemplate);
    const variables = template?.variables ?? [];
    const place = { method: 'completion/complete', uri: uriTemplate };
    const values = new Map<string, string | undefined>();
    for (const { name, isOptional } of variables.slice(0, COMPLETED_VARIABLES)) {
      const params = {
        ref: { type: 'ref/resource', uri: uriTemplate },
        argument: { name, value: '' },
        context: { arguments: Object.fromEntries(values) },
      };
      const isDeclared = this.#capabilities.completions !== undefined;
      const answer = await exam.ask(place, params, isDeclared ? undefined : exam.briefly());
      if (answer.type !== 'result') {
        const isMissing = answer.type === 'refusal' && answer.code === METHOD_NOT_FOUND;
        if (isDeclared) exam.report(isMissing ? 'unserved-capability' : 'request-failed', place, answer);
        return isDeclared && !isMissing && !(answer.type === 'refusal' && answer.failure);
      }
      const first = checkShape(exam.problems, place, SHAPES.completion, answer.result, 'invalid-completion')?.completion
        .values[0];
      if (first !== undefined && !hasCompletions) {
        this.#undeclared(place.method, 'completions');
        return false;
      }
      if (first !== undefined || isOptional) values.set(name, first);
    }
    // Suggestions need not go together, so a refusal is no problem.
    const isFilled = variables.length > 0 && values.size === variables.length;
    if (template && isFilled && this.options.reads !== 0) await this.#reader.read(template.expand(values));
    return true;
  }

  async #subscribe(uri: string | undefined): Promise<void> {
    const declared = isRecord(this.#capabilities.resources) ? this.#capabilities.resources : {};
    if (uri !== undefined) await this.#trySubscription(uri, 'subscribe', declared.subscribe === true);
    // An older server is not asked for changes to its lists.
    if (this.exam.isModern && declared.listChanged === true)
      await this.#trySubscription(undefined, 'listChanged', true);
  }

  async #trySubscription(uri: string | undefined, feature: string, isDeclared: boolean): Promise<void> {
    const { exam } = this;
    const place = { method: exam.isModern ? 'subscriptions/listen' : 'resources/subscribe' };
    const patience = isDeclared ? undefined : exam.briefly();
    try {
      const isServed = await exam.connection.raw.acceptsSubscription(uri, patience ?? exam.signal);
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
}

/** All that this client forgives and that a strict one would refuse, by the rules of the server's own revision. */
export function checkServer(session: Session, inspector: Inspector, options: CheckOptions): Promise<Report> {
  const { signal } = options;
  return session.use({ interactive: true, signal }, async (connection) => {
    const exam = new Examination(connection, session.secrets, signal);
    const check = new ServerCheck(exam, inspector, options);
    try {
      await check.run();
    } catch (error) {
      if (!(error instanceof ServerEnded)) throw error;
      exam.coverage.push('The server ended, so the check is not complete.');
    }
    check.checkConduct();
    return {
      revision: connection.info.revision,
      groups: exam.problems.groups,
      coverage: exam.coverage,
      unread: check.unread,
    };
  });
}
