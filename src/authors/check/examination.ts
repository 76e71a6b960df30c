import { inSlices } from '../../base/slices';
import { isRecord } from '../../base/fields';
import type { Connection, RawExchange } from '../../base/connection';
import { type Failure, toFailure } from '../../base/failure';
import { LIMITS } from '../../base/limits';
import { formatNumber } from '../../base/wording';
import type { Inspector } from '../../content/inspector';
import { type ProblemSite, Problems } from './problems';
import { MODERN_REVISION, type RuleId } from './rules';
import { checkShape, SHAPES } from './shapes';

export const METHOD_NOT_FOUND = -32601;
export const INVALID_PARAMS = -32602;
/** An older server sends the user to a web page with this. */
const VISIT_PAGE_FIRST = -32042;
/** A server may ignore what it has not declared, so such a try does not get the whole timeout. */
const TRY_MS = 3000;
const MOST_ENTRIES = 200_000;
const CACHEABLE = /^(?:server\/discover|resources\/(?:list|templates\/list|read)|skills\/(?:list|get))$/;

export type Fields = Readonly<Record<string, unknown>>;

/** `code` is undefined where no error came either. `what` completes "The server …". */
export interface Refusal {
  readonly type: 'refusal';
  readonly code: number | undefined;
  readonly what: string;
  /** Why no reply came. */
  readonly failure?: Failure;
}
export type Answer = { readonly type: 'result'; readonly result: Fields } | { readonly type: 'question' } | Refusal;

export interface CheckOptions {
  /** The most listed resources to read. */
  readonly reads?: number | undefined;
  readonly signal: AbortSignal;
  readonly report?: (message: string) => void;
}

/** The server ended during the check, which cannot go on. */
export class ServerEnded extends Error {}

/** One check's conversation with a server. Each reply is held to the rules that apply to all. */
export class Examination {
  readonly problems: Problems;
  readonly coverage: string[] = [];
  readonly isModern: boolean;
  /** As its handshake declares them. */
  capabilities: Fields = {};
  /** How many listed resources no answer was seen of. */
  unread = 0;
  #ending: Failure | undefined;

  constructor(
    readonly connection: Connection,
    readonly secrets: readonly string[],
    readonly inspector: Inspector,
    readonly options: CheckOptions,
  ) {
    this.problems = new Problems(connection.info.revision, secrets);
    this.isModern = connection.info.revision >= MODERN_REVISION;
    void connection.ended.then((cause) => (this.#ending = cause));
  }

  /** For a request that the server has not promised to answer. */
  briefly(): AbortSignal {
    return AbortSignal.timeout(TRY_MS);
  }

  async ask(place: ProblemSite, params: Fields, patience?: AbortSignal): Promise<Answer> {
    try {
      const exchange = await this.connection.raw.exchange(place.method, params, patience ?? this.options.signal);
      return this.judge(place, exchange);
    } catch (error) {
      return this.refusalOf(place, error, patience);
    }
  }

  /** Throws what is no fault of the server's, and what ends the check. */
  refusalOf(place: ProblemSite, error: unknown, patience?: AbortSignal): Refusal {
    this.options.signal.throwIfAborted();
    const failure = toFailure(error);
    if (patience?.aborted) return { type: 'refusal', code: undefined, what: 'did not answer.' };
    if (failure.kind === 'cancelled' || failure.needs === 'sign-in') throw failure;
    if (this.#ending) {
      this.problems.add('no-reply', place, this.#ending.message);
      throw new ServerEnded();
    }
    const what = `gave no result. ${failure.message}`;
    return { type: 'refusal', code: failure.code, what, failure };
  }

  judge(place: ProblemSite, { id, reply }: RawExchange): Answer {
    const { problems } = this;
    const message = isRecord(reply) ? reply : {};
    const { result, error } = message;
    const invalid = (what: string): void => problems.add('invalid-message', place, what);
    checkShape(problems, place, SHAPES.reply, message, 'invalid-message');
    if (message.id !== id) invalid(`The id ${problems.quote(id)} came back as ${problems.quote(message.id)}.`);
    if ('result' in message && 'error' in message) invalid('The reply has both "result" and "error".');
    if (error !== undefined && error !== null) {
      const { code, message: reason } = isRecord(error) ? error : { code: undefined, message: error };
      if (code === VISIT_PAGE_FIRST && !this.isModern) return { type: 'question' };
      const what = `answered with error ${problems.quote(code)}: ${problems.quote(reason)}.`;
      return { type: 'refusal', code: typeof code === 'number' ? code : undefined, what };
    }
    const fields = isRecord(result) ? result : {};
    if (!this.isModern) return { type: 'result', result: fields };
    if (fields.resultType === 'input_required' && place.method === 'resources/read') return { type: 'question' };
    checkShape(problems, place, SHAPES.complete, fields, 'result-type');
    if (CACHEABLE.test(place.method)) checkShape(problems, place, SHAPES.cacheHints, fields, 'cache-hints');
    return { type: 'result', result: fields };
  }

  /** Hands each entry of each page to `take`. Gives the refusal, where not even the first page came. */
  async walk(
    first: ProblemSite,
    field: 'resources' | 'resourceTemplates' | 'skills',
    take: (entry: unknown, number: number) => void,
    patience?: AbortSignal,
  ): Promise<Refusal | undefined> {
    const { problems } = this;
    const cursors = new Set<string>();
    const params = first.uri === undefined ? {} : { uri: first.uri };
    let cursor: string | undefined;
    let scope: unknown;
    let taken = 0;
    for (let page = 1; ; page++) {
      const place = page === 1 ? first : { ...first, position: `page ${page}` };
      const answer = await this.ask(place, { ...params, cursor }, page === 1 ? patience : undefined);
      if (answer.type === 'refusal' && page === 1) return answer;
      if (answer.type !== 'result') {
        this.report('request-failed', place, answer, `Given its own cursor ${problems.quote(cursor)}, the server`);
        break;
      }
      const { result } = answer;
      checkShape<unknown>(problems, place, SHAPES[field], result);
      scope ??= result.cacheScope;
      if (this.isModern && result.cacheScope !== undefined && result.cacheScope !== scope) {
        const came = `"cacheScope" is ${problems.quote(result.cacheScope)}, but was ${problems.quote(scope)} before.`;
        problems.add('cache-hints', place, came);
      }
      const entries = result[field];
      if (Array.isArray(entries)) {
        const count = Math.min(entries.length, MOST_ENTRIES - taken);
        await inSlices(0, count, (index) => take(entries[index], taken + index + 1), this.options.signal);
        taken += entries.length;
      }
      const next = result.nextCursor;
      if (taken > MOST_ENTRIES || page === LIMITS.pagesPerList) {
        const checked = formatNumber(Math.min(taken, MOST_ENTRIES));
        this.coverage.push(`Only the first ${checked} entries of ${first.method} were checked.`);
        break;
      }
      if (typeof next !== 'string') break;
      if (cursors.has(next)) {
        problems.add('cursor-loop', place, `"nextCursor" is ${problems.quote(next)} again, so the list never ends.`);
        break;
      }
      cursors.add(next);
      cursor = next;
    }
    if (cursors.size > 0) {
      const asked = 'Given the cursor "no-such-cursor"';
      await this.expectRefusal('invalid-cursor-code', first, { ...params, cursor: 'no-such-cursor' }, asked);
    }
    return undefined;
  }

  report(rule: RuleId, place: ProblemSite, answer: Answer, subject = 'The server'): void {
    this.problems.add(rule, place, `${subject} ${answer.type === 'refusal' ? answer.what : 'answered with a result.'}`);
  }

  /** For a request that must be refused as invalid. */
  async expectRefusal(rule: RuleId, place: ProblemSite, params: Fields, asked: string): Promise<void> {
    const answer = await this.ask(place, params);
    if (answer.type !== 'refusal' || answer.code !== INVALID_PARAMS)
      this.report(rule, place, answer, `${asked}, the server`);
  }
}
