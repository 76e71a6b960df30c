import type { Launch, RemoteLaunch, StdioLaunch } from '../../base/configured-server';
import { detectSecrets } from '../../secrets/detector';
import { isSecretName, nameKind } from '../../secrets/secret-names';
import { isCommonplace, isDistinctive, looksRandom } from '../../secrets/secret-values';
import { credentialsIn, isKey } from '../credentials';
import { referencesIn } from '../definition';
import type { ServerEntry } from '../entry';
import { inheritedVariable, type Machine } from '../machine';
import type { Answers } from './variables';

/** Such as the password of an address, or a key in a variable that holds JSON. */
function secretsWithin(text: string): string[] {
  return detectSecrets(text, { isWary: true }).map(({ start, end }) => text.slice(start, end));
}

function secretsOfVariable(name: string, value: string): string[] {
  // `SORT_KEY=created` is a setting. A key has more to it than one word.
  const isWord = nameKind(name) === 'key' && /^[a-z_.-]+$/i.test(value) && !looksRandom(value);
  return isSecretName(name) && !isWord ? [value, ...secretsWithin(value)] : secretsWithin(value);
}

export function secretsOfSetting(name: string, value: string): string[] {
  return isKey(name, value) ? [value] : secretsOfVariable(name, value);
}

function secretsOfWord(word: string, previous?: string): string[] {
  const values = credentialsIn(word, previous).map(({ start, end }) => word.slice(start, end));
  // A plain word, as in `--key created`, is removed from other text only where its name is sure.
  const kind = nameKind(`${previous ?? ''} ${word.replace(/=[^=]*$/, '')}`);
  return kind === 'key' ? values.filter(isDistinctive) : values;
}

function secretsOfProgram({ args, env }: StdioLaunch, machine: Machine): string[] {
  const fromVariables = Object.entries(env).flatMap(([name, value]) =>
    value === inheritedVariable(machine, name) ? secretsOfVariable(name, value) : secretsOfSetting(name, value),
  );
  const fromOptions = args.flatMap((word, index) => secretsOfWord(word, args[index - 1]));
  return [...fromOptions, ...secretsWithin(` ${args.join(' ')}`), ...fromVariables];
}

function secretsOfEndpoint({ url, headers, oauth }: RemoteLaunch): string[] {
  const settings = [...Object.entries(headers), ...new URL(url).searchParams];
  return [
    ...settings.flatMap(([name, value]) => secretsOfSetting(name, value)),
    ...secretsOfWord(url),
    oauth?.clientSecret ?? '',
  ];
}

/** A server that complains about a header quotes the token without its scheme, or the password that it has decoded. */
function partsOf(value: string): string[] {
  const [, scheme = '', token] = /^(bearer|basic|token) +(\S+)$/i.exec(value) ?? [];
  if (token === undefined) return [value];
  const pair = scheme.toLowerCase() === 'basic' ? Buffer.from(token, 'base64').toString() : '';
  return [token, pair.slice(pair.indexOf(':') + 1)];
}

/** The values of a launch that no log, message or model may get. Harmless ones are left out: they would shred text. */
export function secretsOf(
  launch: Launch,
  { definition, inputs }: ServerEntry,
  answers: Answers,
  machine: Machine,
): string[] {
  const fromReferences = referencesIn(definition).flatMap(({ kind, name, written }) => {
    const value = answers[written] ?? (kind === 'env' ? inheritedVariable(machine, name) : undefined) ?? '';
    const input = kind === 'input' ? inputs[name] : undefined;
    return input?.password || kind === 'file' ? [value] : secretsOfSetting(name, value);
  });
  const fromLaunch = launch.transport === 'stdio' ? secretsOfProgram(launch, machine) : secretsOfEndpoint(launch);
  const values = [...fromLaunch, ...fromReferences].flatMap(partsOf);
  return [...new Set(values)].filter((value) => value !== '' && !isCommonplace(value));
}
