import { claimName } from '../base/wording';
import { isCommonplace, isPlaceholder } from '../secrets/secret-values';
import { withoutCredentials } from './credentials';
import type { Addition, NewServer } from './new-server';
import { secretsOfSetting } from './starting/launch-secrets';
import type { Answers } from './starting/variables';

/** Such as `YOUR_GITHUB_PAT`, `API_KEY` and `sk-...`. Asking once more costs less than a wrong key that is kept. */
const README_MARK =
  /^(?:\w+-)?(?:YOUR|your)[_-][a-zA-Z_-]+$|^[A-Z]+(?:_[A-Z]+)*_(?:KEY|TOKEN|SECRET|PASSWORD)$|(?:\.{3}|…)$/;

/** A placeholder says what belongs in its place. */
function labelOf(secret: string): string {
  return isPlaceholder(secret) && /[<{[]|your/i.test(secret) ? secret.replace(/[^\p{L}\d]+/gu, ' ').trim() : 'Secret';
}

/**
 * Turns each credential of a new server into an `${input:…}`, so that none is written to a file. `answers` holds those
 * that were typed. A README's placeholder has none, and is asked for at the first start.
 */
export function withSecretsAsInputs(
  addition: Addition,
  serverName: string,
  takenIds: readonly unknown[],
): { addition: Addition; answers: Answers } {
  const inputs = [...addition.inputs];
  const answers: Record<string, string> = {};
  const ids = new Set(takenIds);

  const inputFor = (label: string, secret: string): string => {
    const id = claimName(`${serverName}-${label}`.toLowerCase().replace(/[^\p{L}\d]+/gu, '-'), ids);
    inputs.push({ id, type: 'promptString', description: `${label} for ${serverName}`, password: true });
    const written = `\${input:${id}}`;
    if (!isPlaceholder(secret) && !README_MARK.test(secret)) answers[written] = secret;
    return written;
  };
  const replaced = (word: string, previous?: string): string =>
    withoutCredentials(word, previous, (secret) => inputFor(labelOf(secret), secret));
  const setting = (name: string, value: string): string => {
    const secret = value.replace(/^(?:bearer|basic|token) +/i, '');
    const isWhole = secretsOfSetting(name, value).includes(value) && !secret.includes('${') && !isCommonplace(secret);
    if (isWhole) return value.slice(0, -secret.length) + inputFor(name, secret);
    return withoutCredentials(value, `--${name}`, (part) => inputFor(name, part));
  };
  const settings = <Unset extends null>(record: Record<string, string | Unset>): Record<string, string | Unset> =>
    Object.fromEntries(Object.entries(record).map(([name, value]) => [name, value && setting(name, value)]));

  const { server } = addition;
  const changed: NewServer =
    server.type === 'stdio'
      ? {
          ...server,
          args: server.args.map((word, index) => replaced(word, server.args[index - 1])),
          env: server.env && settings(server.env),
        }
      : {
          ...server,
          url: replaced(server.url),
          headers: server.headers && settings<never>(server.headers),
          oauth: server.oauth && {
            ...server.oauth,
            clientSecret: server.oauth.clientSecret && setting('clientSecret', server.oauth.clientSecret),
          },
        };
  return { addition: { ...addition, server: changed, inputs }, answers };
}
