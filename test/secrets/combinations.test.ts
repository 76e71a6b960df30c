import fc from 'fast-check';
import { expect, test } from 'vitest';
import { detectSecrets } from '../../src/secrets/detector';
import { findSecrets } from '../../src/secrets/find-secrets';
import { distinctiveValues, findValues } from '../../src/secrets/known-values';
import { SEED } from '../support/contents';
import { tokenLog } from '../support/long-runs';

const found = (text: string) => detectSecrets(text).map(({ start, end }) => text.slice(start, end));
const oneOf = (words: string) => fc.constantFrom(...words.split(/\s+/));
const made = (alphabet: string, minLength: number, maxLength = minLength) =>
  fc.string({ unit: fc.constantFrom(...alphabet), minLength, maxLength, size: 'max' });
const capital = (word: string) => word[0].toUpperCase() + word.slice(1);
const upper = (words: string[]) => words.join('_').toUpperCase();
const camel = ([first, ...rest]: string[]) => first + rest.map(capital).join('');

/** The secret's word stands first, last or in the middle. */
const namesWith = (words: string) =>
  fc
    .tuple(
      fc.array(oneOf('db smtp github django shop'), { maxLength: 1 }),
      oneOf(words),
      fc.array(oneOf('readonly maps ci prod backup 2'), { maxLength: 1 }),
    )
    .map(([before, word, after]) => [...before, ...word.split('+'), ...after]);
const passwordNames = namesWith('password passwords passwd pass pwd passphrase secret secrets secret+key');
const tokenNames = namesWith('token tokens api+key api+keys access+key credentials');

/** Words that would excuse a value, if a part of it could. */
const word = oneOf('donkey compass secretary turkey sample example your here token dummy purple river');
const generated = fc.oneof(
  made('0123456789abcdef', 28, 60).map((hex) => `4f9c${hex}`),
  made('ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnpqrstuvwxyz0123456789', 16, 40).map((rest) => `Zq8m1${rest}`),
);
const chosen = fc.oneof(
  fc.tuple(word, word).map(([first, second]) => `${first}-${second}-dishwasher`),
  fc
    .tuple(word, word, oneOf('! # @ % * ?'), fc.integer({ min: 10, max: 2099 }))
    .map(([first, second, mark, number]) => `${capital(first)}${mark}${capital(second)}${number}`),
  fc.tuple(word, fc.integer({ min: 10, max: 2099 })).map(([first, number]) => `${capital(first)}Mom${number}!`),
);

const SYNTAXES: ((words: string[], value: string) => string)[] = [
  (words, value) => `PORT=8080\n${upper(words)}=${value}\nHOST=db`,
  (words, value) => `export ${upper(words)}="${value}" # rotated`,
  (words, value) => `    environment:\n      - ${upper(words)}=${value}\n      - TZ=UTC`,
  (words, value) => `docker run -e ${upper(words)}=${value} image`,
  (words, value) => `service:\n  ${words.join('_')}: ${value}\n  port: 1`,
  (words, value) => `service:\n  ${words.join('-')}: '${value}'`,
  (words, value) => `${camel(words)}:\n  - ${value}\nport: 8080`,
  (words, value) => `env:\n  - name: ${upper(words)}\n    value: ${value}`,
  (words, value) => JSON.stringify({ port: 8080, [camel(words)]: value }, null, 2),
  (words, value) => JSON.stringify({ [words.join('_')]: [value], next: 'kept-as-it-is-2' }),
  (words, value) => `app.${words.join('.')} = ${value}`,
  (words, value) => `app.${words.join('.')}=${value}`,
  (words, value) => `[main]\n${words.join('_')} = "${value}"`,
  (words, value) => `<?php\ndefine('${upper(words)}', '${value}');`,
  (words, value) => `const ${camel(words)} = '${value}';`,
  (words, value) => `<${camel(words)}>${value}</${camel(words)}>`,
  (words, value) => `<add key="${camel(words)}" value="${value}" />`,
  (words, value) => `Server=db;${camel(words)}=${value};Timeout=5`,
  (words, value) => `deploy --${words.join('-')} ${value} --force`,
  (words, value) => `deploy --${words.join('-')}=${value} --force`,
  (words, value) => `GET /export?a=1&${words.join('_')}=${value}&b=2 200`,
  (words, value) => `user,${words.join('_')},role\nada,${value},editor`,
];
const syntaxes = fc.constantFrom(...SYNTAXES);
const files = fc.constantFrom<(text: string) => string>(
  (text) => text,
  (text) => `\ufeff${text}\n`.replaceAll('\n', '\r\n'),
  (text) => JSON.stringify({ body: `Settings\n${text}\n`, next: 'kept' }),
);
const RUNS = { ...SEED, numRuns: 4000 };

test('a literal under a secret name is found whole, whatever the name, the value and the syntax', () => {
  const pairs = fc.oneof(fc.tuple(passwordNames, fc.oneof(chosen, generated)), fc.tuple(tokenNames, generated));
  fc.assert(
    fc.property(pairs, syntaxes, files, ([name, value], write, save) => {
      const text = save(write(name, value));
      expect(found(text), text).toEqual([value]);
    }),
    RUNS,
  );
});

test('a bare password of any signs is found whole in a block, a list, a map or the next field', () => {
  const passwords = made("Zq81mLp0{}[],;:#*$!'", 0, 12).map((middle) => `Wq7${middle}k9`);
  const places = fc.constantFrom<(value: string) => string>(
    (value) => `password: |\n  ${value}\nport: 1`,
    (value) => `password:\n  ${value}\nport: 1`,
    (value) => `passwords:\n- ${value}\nport: 1`,
    (value) => `passwords:\n  deploy: ${value} # old`,
    (value) => `- field: DB_PASSWORD\n  value: ${value}`,
    (value) => `kind: Secret\nstringData:\n  url: ${value}`,
  );
  fc.assert(
    fc.property(passwords, places, (value, write) => {
      expect(found(write(value)), write(value)).toEqual([value]);
    }),
    RUNS,
  );
});

test('a placeholder, a reference, a path or a plain setting raises no alarm under any name', () => {
  const harmless = oneOf(`\${DB_SECRET} $DB_SECRET %SECRET% {{vault.key}} your_api_key_here YOUR-GITHUB-TOKEN changeme
    ******** xxxxxxxx masteruserpassword /run/secrets/db ./keys/id_ed25519 true disabled success sha256 30s`);
  fc.assert(
    fc.property(fc.oneof(passwordNames, tokenNames), harmless, syntaxes, files, (name, value, write, save) => {
      const text = save(write(name, value));
      expect(found(text), text).toEqual([]);
    }),
    RUNS,
  );
});

test('a setting about a secret raises no alarm', () => {
  const settings = fc.constantFrom(['length', '1024'], ['header', 'X-Shop-2'], ['name', 'shop-db-2'], ['ttl', '86400']);
  fc.assert(
    fc.property(fc.oneof(passwordNames, tokenNames), settings, syntaxes, (name, [attribute, value], write) => {
      const text = write([...name, attribute], value);
      expect(found(text), text).toEqual([]);
    }),
    SEED,
  );
});

test.each([
  [
    '{"passwords": {"deploy": "marmalade", "ci": "Pl4tinumFox"}, "user": "ada-lovelace-2"}',
    ['marmalade', 'Pl4tinumFox'],
  ],
  ['passwords:\n  deploy: marmalade\n\n  # old\n  ci: "two words"\nuser: ada-2', ['marmalade', 'two words']],
  ['{"tokens": [{"name": "deploy-2", "value": "Xk29vLq0zt"}, "Wq81kLm3"]}', ['Xk29vLq0zt', 'Wq81kLm3']],
  ['{"tokens": ["hello", "world"], "credentials": {"region": "eu-west-1"}}', []],
  ['data:\n  A: YQ==\n  b.txt: |\n    one\n    two\nkind: Secret\nmetadata:\n  name: db', ['YQ==', 'one', 'two']],
  ['kind: ConfigMap\ndata:\n  a: shown\n---\nkind: Secret\nstringData:\n  a: gone\n  b: ${B}\ntype: Opaque', ['gone']],
  ['{"data":{"url":"cGc6Ly8="},"kind":"Secret","metadata":{"name":"db"}}', ['cGc6Ly8=']],
  ['INFO body={"Jwt":{"Key":"marmalade"},"user":"ada-2"} sent', ['marmalade']],
  ["API_KEYS = [\n  'Xk29vLq0zt',\n  'Wq81kLm3',\n]\nHOSTS = ['db-2']", ['Xk29vLq0zt', 'Wq81kLm3']],
  ['variable "db_password" {\n  type    = string\n  default = "marmalade"\n}', ['marmalade']],
  ['&lt;password&gt;\n  Wq81kLm3\n&lt;/password&gt;', ['Wq81kLm3']],
  ['key: password, value: marmalade', ['marmalade']],
  ['passwords:\n  ci: ${{ secrets.CI2 }}\n  deploy: correct horse battery', ['correct horse battery']],
  ['password: ${DB_PASSWORD:-marmalade}', ['marmalade']],
  ['test,pass,duration\nlogin,flaky,12\nlogout,success,9', []],
  ['user,password [hidden column]\nada,marmalade', ['marmalade']],
  ['| **user** | **password** (old) |\n| --- | --- |\n| ada | Wq81kLmzzx |', ['Wq81kLmzzx']],
  ['| Host | db1 |\n| --- | --- |\n| Password: | Wq81kLmzzx |\n| **Token** | Zr52nPo7 |', ['Wq81kLmzzx', 'Zr52nPo7']],
  ['user,pass\nada,marmalade', ['marmalade']],
  ['self.password = password2\nThe password is 12-character minimum.', []],
])('%j holds %j', (text, secrets) => {
  expect(found(text)).toEqual(secrets);
});

test('only a value that could not be an ordinary word is looked for in other places', () => {
  const text = 'A_PASSWORD=Confirmer\nB_PASSWORD=purple-donkey-dishwasher\nC_PASSWORD=Wq81kLm3\nD_PASSWORD=202412';
  expect(distinctiveValues(text, detectSecrets(text))).toEqual(['purple-donkey-dishwasher', 'Wq81kLm3']);
});

test('a log of whole and shortened tokens is searched to its end', async () => {
  const log = tokenLog(10_000);
  const values = distinctiveValues(log, await findSecrets(log));
  expect(await findValues(log, values)).toHaveLength(20_000);
});

test('a megabyte of vendor tokens is searched to its end', async () => {
  const text = Array.from({ length: 25_000 }, (_, n) => `ghp_Zq81${String(n * 7919).padStart(32, 'mLp0')}`).join('\n');
  expect(new Set((await findSecrets(text)).map(({ start }) => start)).size).toBe(25_000);
});
