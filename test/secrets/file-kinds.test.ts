import fc from 'fast-check';
import { expect, test } from 'vitest';
import { scannedFileOf } from '../../src/content/inspector';
import { textTypeOfName } from '../../src/content/media-type';
import { findSecrets } from '../../src/secrets/find-secrets';
import { distinctiveValues } from '../../src/secrets/known-values';
import { SEED, TOKEN, validated } from '../support/contents';
import { RUNS_IN_FILES } from '../support/long-runs';

const scan = (path: string, text: string) =>
  findSecrets(text, { paths: [path], language: textTypeOfName(path.split('/').at(-1)!)?.language });

/** The secrets of each text stand between « and ». They are the same with a BOM and CRLF. */
async function expectMarked(path: string, marked: string) {
  for (const saved of [marked, `\ufeff${marked}\n`.replaceAll('\n', '\r\n')]) {
    const text = saved.replace(/[«»]/g, '');
    const found = (await scan(path, text)).reduceRight(
      (rest, { start, end }) => `${rest.slice(0, start)}«${rest.slice(start, end)}»${rest.slice(end)}`,
      text,
    );
    expect(found).toBe(saved);
  }
}

const RANDOM = 'Vb8Jf3Kq9ZxT2mV7bN4cW1yH';
const HEX = '5c0e9a71d3b84f26a1c7e09b3d5f8a42';

test.each([
  ['home/.pgpass', '«db.internal:5432:shop:reader:marmalade»'],
  ['_netrc', '«machine h\n  login ada»'],
  ['config/credentials/production.key', `«${HEX}»`],
  ['.ssh/id_ed25519', '«anything»'],
  ['DB_PASSWORD.TXT', '«marmalade»'],
  ['.vault-token', '«marmalade»'],
  ['api-key.txt', '«correct horse battery staple»'],
  ['.pgpass.bak', '«marmalade»'],
  ['mongo-keyfile', '«marmalade»'],
  ['github.token', '«marmalade»'],
  ['run/secrets/smtp', '«marmalade»'],
  ['.ssh/id_ed25519.pub', 'ssh-ed25519 AAAA ada'],
  ['jwt-public.key', HEX],
  ['db_password.txt', ''],
  ['password-policy.txt', 'twelve letters'],
  ['reset-password.md', '# Reset'],
  ['guides/reset-password', 'Ask the north desk.'],
  ['secrets/README', 'One file each'],
  ['Reset your password', 'north desk'],
  ['report?token=***', 'Report'],
  ['tokens.txt', 'the\nof\nand'],
])('the name %s says whether a file is a credential', expectMarked);

test.each([
  ['appsettings.json', '{ // dev\n"Jwt": {"Key": "«ThisSignsEverything»", "Issuer": "shop"}, "Sort": {"Key": "name"}}'],
  ['a.json', `{"maps": "«${RANDOM}»", "clientId": "${RANDOM}", "hashes": {"a": "${HEX}"}, "commit": "${HEX}"}`],
  ['package.json', '{"dependencies": {"jsonwebtoken": "^9.0.0", "js-tokens": ">=4.0.0", "secret-box": "1.2.x"}}'],
  ['package-lock.json', `{"node_modules/js-tokens": {"version": "4.0.0", "integrity": "sha512-${RANDOM}=="}}`],
  ['a.yml', `mailgun:\n  domain: shop\n  key: «${RANDOM}»\nldap:\n  bindpw: «marmalade» # old`],
  ['a.yml', 'encryption: { key: «marmalade», mode: fast }\ntolerations:\n  - key: node-role\n    value: spot-2'],
  ['a.yml', 'services:\n  db:\n    secrets:\n      - db-password\n    test: ["CMD", "mysqladmin", "-p«Wq81kLm3»"]'],
  ['a.yml', 'test: ["CMD", "redis-cli", "-a", "«marmalade»", "ping"]'],
  ['values.yaml', `auth:\n  existingSecret: shop-db-2\n  password: {{ .Values.pw }}\nimage:\n  tag: ${HEX}`],
  [
    '.env.production',
    `STRIPE_SK=«Wq81kLm3»\nENCRYPTION_SALT=«Wq81kLm3»\nMAPS=«${RANDOM}»\nBUILD_SHA=${HEX}\nSALT_ROUNDS=12`,
  ],
  ['a.toml', '[jwt]\nkey = "«marmalade»"\n[cache]\nkey = "orders-2"'],
  [
    'main.tf',
    'resource "a" "b" {\n  name  = "/prod/db/password"\n  type  = "SecureString"\n  value = "«marmalade»"\n}',
  ],
  ['main.tf', 'output "db_password" { value = "«marmalade»" }\noutput "region" { value = "eu-west-1" }'],
  ['main.tf', 'resource "a" "b" {\n  password = random_password.db.result\n  token = var.token2\n}'],
  ['main.tf', 'ami = "ami-09a5b0b7edf08843d"\ntrace = "80373049-248d-4f5e-9d25-740c3e80f2b9"'],
  ['a.yml', 'secretKeyRef:\n  key: POSTGRES_USER\nenv:\n  - DB_PASSWORD= # set it here'],
  ['a.sh', 'TOKEN2=`cat manager`\nUSERS=ada:«$2y$05$y/TnBJ.Zal5PM2Xu43NCRu0hP.STmZzb0vFiqr6»'],
  ['a.json', '{"Redis": "cache:6380,password=«Zq3sunny7»,ssl=True"}'],
  [
    'web.config',
    `<add key="Jwt:Key" value="«marmalade»"/><jwt>\n<key> «marmalade» </key></jwt><maps>«${RANDOM}»</maps>`,
  ],
  [
    'a.yml',
    `stripe:\n  key: «Wq81kLm3»\nm: &a «${RANDOM}»\nlist:\n  - «${RANDOM}»\n  - "M=«${RANDOM}»"\nb: >-\n  «${RANDOM}»`,
  ],
  ['a.tf', 'resource "azurerm_key_vault_secret" "a" {\n  value = "«marmalade»"\n}'],
  [
    'a.yml',
    'password: {{ .Env.SHOP_DB2 }}\nsecrets:\n  - {{ name }}_token2\n  {% endif %}\nenv:\n  - "API_TOKEN=«Wq81kLm3»" # old',
  ],
  ['.env', 'DB_PASSWORD=«mysecretpassword»\nOWNER_PASS=«adminpass»\nRCONPW=«sake-earthly-lair»\nA_PASSWORD=password'],
  ['de.yml', 'password: New password\nsecret: your_secret\napi_key: admin-key'],
  ['a.yml', 'url: postgresql://${PG_USER:-shop}:${PG_PASS:-«marmalade»}@db/shop\nb: amqp://${MQ_USER:-shop}@mq:5672'],
  ['nginx.conf', 'fastcgi_pass php:9000;\nuwsgi_pass app:3031;'],
  ['slapd.conf', 'rootdn cn=admin\nrootpw «marmalade»'],
  ['deploy.sh', `export MAPS="«${RANDOM}»"\nPASSWORD="$(cat f)"\nDB_PASS=$1\ngit checkout ${HEX}`],
  ['answers/7', `{"node": "${RANDOM}"}`],
])('the settings of %s are judged by their paths: %j', expectMarked);

test.each([
  ['a.js', "module.exports = { password: process.env.DB_PASSWORD || '«marmalade»', user: process.env.U || 'ada' };"],
  ['a.js', "const url = `db://${host}?x=${process.env.API_TOKEN ?? '«Wq81kLm3»'}`;\n// password: «Wq81kLm3»"],
  ['a.js', "const JWT_SECRET = '«super-secret»';"],
  ['a.js', `fetch(url, { headers: { Authorization: 'Bearer «${HEX}»' } }); use('«${TOKEN}»');`],
  ['a.ts', "const password: string = '«marmalade»';\nconst REFRESH_TOKEN = 'refresh_token', TOKEN_TYPE = 'Bearer';"],
  ['a.ts', "import { ITokenKeyManager } from './k';\nclass A {\n  tokenKeyManager: ITokenKeyManager2;\n}"],
  ['a.ts', "this.secret.once('close', stop);\nconst password = await ask('Password: ');\nlog('token: ' + token2);"],
  ['a.py', 'PASSWORD = env("MAIL_PASSWORD", default="«marmalade»")\nx = os.getenv("DB_PASS", "«marmalade»")'],
  ['a.py', 'def Client(address, authkey=None):\n    return new(self.password.encode("ascii"), secret.get("Name"))'],
  ['a.py', 'connect(host="db", password="«marmalade»")\nuser_pass = "%s:%s" % (user, password)'],
  [
    'a.py',
    'class TokenAuth:\n    """Adds an OAuth 2.0 token to HTTP requests, as RFC6750 says."""\nclass OAuth2:\n    @property',
  ],
  ['a.py', 'SECRET_KEY = os.environ.get("K", "«marmalade»")\njwt.encode(claims, "«Wq81kLm3»")'],
  ['a.py', 'DB_PASSWORD = """«marmalade»"""\nhint = "say \\"password = \'marmalade\'\\" to them"'],
  ['a.go', 'var jwtKey = []byte("«marmalade»")\ndsn := "host=db password=«Wq81kLm3» dbname=shop"'],
  ['A.java', 'class A { @Value("${db.password:«Wq81kLm3»}") String p; void f() { s.setPassword("«marmalade»"); } }'],
  ['A.cs', 'class A { public string Password { get; set; } = "«marmalade»"; }'],
  ['a.rb', 'pw = ENV.fetch("DB_PASSWORD") { "«marmalade»" }\nconnect(password: "«marmalade»", user: "ada")'],
  ['a.php', "<?php\ndefine('DB_PASSWORD', '«marmalade»');\n$c = ['password' => env('DB_PASSWORD', '«marmalade»')];"],
  ['a.rs', 'let key = env::var("API_KEY").unwrap_or("«marmalade»".into());'],
  ['a.c', '#define WIFI_PASSWORD "«marmalade»"\nchar password[] = "«marmalade»";'],
  [
    'a.js',
    `const k = "«-----BEGIN ${'PRIVATE'} KEY-----\\n»" +\n  "«${RANDOM}${RANDOM}\\n»" +\n  "«-----END PRIVATE KEY-----»";`,
  ],
  ['a.jsx', `const hint = <p>Use «${['hf', HEX].join('_')}» here</p>;`],
  ['not-code.py', 'Who knows? The password is «Wq81kLm3».'],
])('only literals and comments of %s hold secrets: %j', expectMarked);

test.each(['tool enable [auth-only|auth-and-writes]', 'Password: minimum twelve characters'])('%j is prose', (text) =>
  expectMarked('usage.md', text),
);

test('redaction leaves all code outside of its literals as it was', async () => {
  const name = fc.constantFrom('password', 'authkey', 'apiToken2', 'self.secret', 'Xk29vLq0zt', 'get_key()');
  const literal = fc.constantFrom('password', 'Xk29vLq0zt', 'token: ', 'a://u:', '@h', 'x; pwd=Xk29vLq0zt', '');
  const operand = fc.oneof(
    name,
    literal.map((inside) => `"${inside}"`),
  );
  const step = fc.tuple(operand, fc.constantFrom('=', ' = ', ', ', '+', ' or ', '\n', ': ', ' == '));
  const outside = (code: string) => code.replace(/"[^"]*"/g, '""');
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 8 }), async (steps) => {
      const code = `${steps.flat().join('')}x\n`;
      const secrets = await scan('a.py', code);
      const redacted = secrets.reduceRight(
        (rest, { start, end }) => `${rest.slice(0, start)}#${rest.slice(end)}`,
        code,
      );
      expect(outside(redacted)).toBe(outside(code));
    }),
    { ...SEED, numRuns: 500 },
  );
});

test('only a certain find is looked for in other places', async () => {
  const text = `MAPS=${RANDOM}\nA_PASSWORD=shop_admin\nB_PASSWORD=Wq81kLm3\n`;
  expect(distinctiveValues(text, await scan('.env', text))).toEqual(['Wq81kLm3']);
  expect(distinctiveValues(HEX, await scan('master.key', HEX))).toEqual([HEX]);
  expect(distinctiveValues('machine db-7\nlogin ada', await scan('.netrc', 'machine db-7\nlogin ada'))).toEqual([]);
});

test.each(RUNS_IN_FILES)('%s with a long run of %j is searched to its end', async (path, unit) => {
  const text = `${unit.repeat(100_000 / unit.length)}\n"${TOKEN}"`;
  expect((await scan(path, text)).at(-1)?.end).toBeGreaterThanOrEqual(text.length - 1);
});

test('code on which a grammar takes quadratic time keeps none of its secrets', async () => {
  const text = `pw = ENV["DB_PASSWORD"] || "marmalade"\n${'x = <<A\n'.repeat(40_000)}"${TOKEN}"`;
  expect((await scan('a.rb', text)).map(({ start, end }) => text.slice(start, end))).toEqual(['marmalade', TOKEN]);
});

test('the listed name counts where the URI says nothing', async () => {
  const { items } = await validated({ text: 'marmalade' }, 'doc://7', { name: 'db_password.txt' });
  expect(await findSecrets('marmalade', scannedFileOf(items[0]))).toMatchObject([{ kind: 'credential file' }]);
});
