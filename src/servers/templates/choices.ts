import { maskText } from '../../secrets/mask';
import { isSecretName } from '../../secrets/secret-names';
import { looksRandom } from '../../secrets/secret-values';
import type { Variable } from './uri-template';

export interface ValueChoice {
  readonly from: 'typed' | 'skip' | 'empty' | 'recent' | 'server';
  /** Undefined skips the variable. */
  readonly value: string | undefined;
}

/** The rows of one step. The first is what Enter takes: the typed text, or else skipping or the empty value. */
export function valueChoices(
  variable: Variable,
  typed: string,
  recent: readonly string[],
  suggested: readonly string[],
): ValueChoice[] {
  const choices = new Map<string | undefined, ValueChoice['from']>();
  if (typed !== '') choices.set(typed, suggested.includes(typed) ? 'server' : 'typed');
  else if (variable.isOptional) choices.set(undefined, 'skip');
  else if (variable.mayBeEmpty) choices.set('', 'empty');
  for (const value of recent) if (!choices.has(value)) choices.set(value, 'recent');
  for (const value of suggested) if (!choices.has(value)) choices.set(value, 'server');
  return Array.from(choices, ([value, from]) => ({ value, from }));
}

/** Whether a value is better not remembered: by its variable's name, or because it reads like a key. */
export function looksSecret(name: string, value: string): boolean {
  return isSecretName(name) || looksRandom(value) || maskText(value) !== value;
}
