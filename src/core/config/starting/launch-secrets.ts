import type { Launch } from '../../model/configured-server';
import { credentialIn, namesCredential } from '../command-line';
import { referencesIn } from '../definition';
import type { Entry } from '../entry';
import { inheritedVariable, type Machine } from '../machine';
import type { Resolution } from './resolution';
import type { Answers } from './variables';

function secretsOfLaunch(launch: Launch): (string | undefined)[] {
  if (launch.transport === 'stdio') {
    return [
      ...launch.args.map((word, index) => credentialIn(word, launch.args[index - 1])),
      // PWD is a folder, not a password.
      ...Object.entries(launch.env).map(([name, value]) =>
        name !== 'PWD' && namesCredential(name) ? value : undefined,
      ),
    ];
  }
  return [...Object.values(launch.headers), launch.oauth?.clientSecret];
}

/** The values of a launch that no log or message may show. */
export function secretsOf(
  launch: Launch,
  { definition, inputs }: Entry,
  { envFile, answers }: Pick<Resolution, 'envFile'> & { readonly answers: Answers },
  machine: Machine,
): string[] {
  const fromVariables = referencesIn(definition).map(({ kind, name, written }) => {
    if (kind === 'env') return namesCredential(name) ? inheritedVariable(machine, name) : undefined;
    const input = kind === 'input' ? inputs[name] : undefined;
    return !input || input.password || input.type === 'command' || namesCredential(name) ? answers[written] : undefined;
  });
  const values = [...secretsOfLaunch(launch), ...fromVariables, ...Object.values(envFile?.values ?? {})];
  // A server that complains about a token quotes it without its scheme.
  return [
    ...new Set(values.flatMap((value) => (value ? [value, value.replace(/^(?:bearer|basic|token) +/i, '')] : []))),
  ];
}
