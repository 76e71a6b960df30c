import { setTimeout as sleep } from 'node:timers/promises';
import type { Suggestions } from '../../base/connection';
import type { Session } from '../session';
import type { Values } from './uri-template';

const DEBOUNCE_MS = 150;
const NONE: Suggestions = { values: [], hasMore: false };

/** A server's suggestions for one filling of one template. Nothing is kept past that. */
export class Suggester {
  readonly #known = new Map<string, Suggestions>();

  constructor(
    private readonly session: Session,
    private readonly uriTemplate: string,
  ) {}

  /** Waits for a pause in typing, so abort the previous call at each keystroke. */
  async suggest(variable: string, typed: string, values: Values, signal: AbortSignal): Promise<Suggestions> {
    const given = [...values].filter((pair): pair is [string, string] => pair[1] !== undefined);
    const key = JSON.stringify([variable, typed, given]);
    const known = this.#known.get(key);
    if (known) return known;
    if (typed !== '') await sleep(DEBOUNCE_MS, undefined, { signal });
    const request = { uriTemplate: this.uriTemplate, variable, typed, earlier: Object.fromEntries(given), signal };
    const suggestions = await this.session.use({ interactive: false, signal }, async (connection) =>
      connection.info.hasCompletions ? connection.complete(request) : NONE,
    );
    this.#known.set(key, suggestions);
    return suggestions;
  }
}
