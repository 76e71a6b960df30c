import fc from 'fast-check';
import { expect, test } from 'vitest';
import { detectSecrets } from '../../src/secrets/detector';
import { isSecretName } from '../../src/secrets/secret-names';
import { SEED, TOKEN } from '../support/contents';
import { RUNS_IN_TEXT } from '../support/long-runs';

const found = (text: string) => detectSecrets(text).map(({ start, end }) => text.slice(start, end));
const redacted = (text: string) =>
  detectSecrets(text).reduceRight((rest, { start, end }) => `${rest.slice(0, start)}GONE${rest.slice(end)}`, text);
const base64 = (text: string) => Buffer.from(text).toString('base64');
const HEX = '5c0e9a71d3b84f26a1c7e09b3d5f8a42';
const JWT = ['{"alg":"HS256"}', '{"sub":"ada"}', HEX].map((part) => Buffer.from(part).toString('base64url')).join('.');

/** The secret stands between « and ». */
const SECRETS = [
  `Authorization: Bearer «${HEX}»`,
  `curl -H "Authorization: Bearer «${JWT}»" https://h/x`,
  `{"Authorization":"Token «${HEX}»"}`,
  `Proxy-Authorization: Basic «${base64('ada:lovelace')}»`,
  `sent «${JWT}» twice`,
  `X-Api-Key: «${HEX}»`,
  `Cookie: theme=dark; shop=«${HEX}»; lang=en`,
  'Set-Cookie: PHPSESSID=«k2j4h5g6f7»; Path=/; HttpOnly',
  `TOKEN=«${HEX}»`,
  `export STRIPE_KEY="«${HEX}»"`,
  'STRIPE_KEY=«purple-donkey-dishwasher»\nSORT_KEY=created-at-desc',
  `API_KEY_PROD=«${HEX}» # rotated`,
  'DB_PASS=«Tr0ub4dor&3horse»',
  'PGPASSWORD=«swordfish» psql -h db',
  "DB_PASSWORD=«a(b)c;d=e,9'x»\r\nPORT=5432",
  'JWT_SECRET=«topsecret»',
  'Datenbankpasswort: «Wq81kLm3»',
  'Mot de passe : «Wq81kLm3»',
  '{"contraseña": "«swordfish»"}',
  'DB_SENHA=«swordfish»',
  'KENNWORT_PROD=«swordfish»',
  'DB_PASS=«geheimesKennwort»',
  'DB_PASS=«TheSlowHorse!»',
  'password: «芝麻开门吧»',
  'Пароль: «Wq81kLm3»',
  '数据库密码：«Wq81kLm3»',
  'sqlplus -S shop/«Wq81kLm3»@db.internal:1521/orders',
  'url=jdbc:oracle:thin:shop/«Wq81kLm3»@//db:1521/orders',
  '[![a](https://h/badge.svg?token=«Xk29vLq0zt»)](https://h)',
  "SMTP_PASSWORD='«$ummer #2031»'",
  'db:\n  password: «swordfish»\n  port: 5432',
  'password: «correct horse battery staple»',
  'password: «P@ssword123!» # old',
  'password: |\n  «Xk29vLq0zt»\nport: 1',
  'secret: «Zq81mLp0Xw7R»',
  '- name: DB_PASSWORD\n  value: «Xk29vLq0zt»',
  '[db]\npassword = "«two words»"',
  'spring.datasource.password=«Xk29#vLq0zt»',
  `{"token": "«${HEX}»", "n": 1}`,
  '{"password":"«a\\"b\\\\c9»","user":"ada"}',
  '{"name":"API_TOKEN","value":"«Xk29vLq0zt»"}',
  "{ user: 'ada', pass: '«swordfish»' }",
  'const password: string = "«Xk29vLq0zt»";',
  'os.environ["API_TOKEN"] = "«Xk29vLq0zt»"',
  "define('DB_PASSWORD', '«Xk29vLq0zt»');",
  "'password' => '«Xk29vLq0zt»',",
  '<password>«sword&amp;fish»</password>',
  '<wsse:Password Type="text">\n  «Xk29vLq0zt»\n</wsse:Password>',
  '<secret><![CDATA[«Xk29<vLq0zt»]]></secret>',
  '<db user="ada" password="«swordfish»"/>',
  `<add key="ApiKey" value="«${HEX}»" />`,
  '<key>Password</key>\n<string>«swordfish»</string>',
  'Server=db;User Id=ada;Password=«sword&fish»;Initial Catalog=shop',
  `AccountName=shop;AccountKey=«${base64(HEX)}»;EndpointSuffix=core.windows.net`,
  'host=db password=«Xk29vLq0zt» dbname=shop',
  'redis://:«Xk29vLq0zt»@cache:6379',
  'see amqp://ada:«sword/fi#sh»@mq/vhost.',
  'mongodb+srv://ada:«p@ss9word»@a.net,b.net/shop',
  'ada:«Xk29vLq0zt»@tcp(db:3306)/shop',
  `GET /export?a=1&token=«${HEX}»&b=2 200`,
  'https://a.blob.core.windows.net/c?sv=2024&sig=«Zq81%2BmLp0Xw7R%3D»',
  `https://hooks.slack.com/services/T01/B02/«${HEX}»`,
  'curl -u ada:«swordfish» https://h',
  "curl --user 'ada:«sword fish»' https://h",
  'mysql -u root -p«Xk29vLq0zt» shop',
  'deploy --password «swordfish» --force',
  `"args": ["--api-key", "«${HEX}»"]`,
  "CREATE USER ada WITH PASSWORD '«swordfish»';",
  "CREATE USER ada IDENTIFIED BY '«swordfish»';",
  'machine h login ada password «Xk29vLq0zt»',
  '**Password:** `«swordfish»`',
  'The password is «Xk29vLq0zt».',
  'login(user=ada, password=«Xk29vLq0zt»)',
  `Your API key is «${HEX}».`,
  `API Key: «${HEX}»`,
  `refused token «${HEX}» twice`,
  `"api_keys": ["«${HEX}»"]`,
  '| password | «Xk29vLq0zt» |',
  'password:\n  «Xk29vLq0zt»\nport: 1',
  'password: «Summer(2024)!»',
  'password: «my.pass2024x»',
  'AWS_SESSION_TOKEN=«/FQoG/ZXIvYXdzEB4aDK3x9/Lm0Qp7Rt5Hn2Wz»',
  'api_key = "«qzjxkvbwpmfhgtrd»"',
  `«${TOKEN}»`,
  `«${['sk', 'live', HEX].join('_')}»`,
  `«${['hf', HEX].join('_')}»`,
  `«-----BEGIN RSA ${'PRIVATE'} KEY-----\n${base64(HEX + HEX)}\n-----END RSA PRIVATE KEY-----»`,
  `# «-----BEGIN ${'PRIVATE'} KEY-----\n# ${base64(HEX + HEX)}\n# -----END PRIVATE KEY-----»`,
].map((marked) => ({ text: marked.replace(/[«»]/g, ''), secret: /«([^]*)»/.exec(marked)![1] }));

test.each(SECRETS)('$text gives all of its secret, and no more', ({ text, secret }) => {
  expect(found(text)).toEqual([secret]);
  expect(found(`Settings\n${text}\nThe end\n`)).toEqual([secret]);
});

test.each(SECRETS)('$text is redacted alike inside JSON, and in JSON inside that', ({ text }) => {
  const wrap = (inner: string) => JSON.stringify({ body: `Settings\n${inner}`, next: 'kept' });
  expect(redacted(wrap(text))).toBe(wrap(redacted(text)));
  expect(redacted(wrap(wrap(text)))).toBe(wrap(wrap(redacted(text))));
});

test.each([
  'Authorization: Bearer <token>',
  'Authorization: Bearer YOUR_ACCESS_TOKEN',
  'Use Basic authentication, or Bearer authentication-schemes.',
  'TOKEN=${SERVICE_TOKEN}\nPASSWORD=$DB_PASSWORD\nSECRET=%SECRET%\nAPI_KEY={{ vault.key }}',
  'API_KEY=your_api_key_here\nPASSWORD=********\nPASSWORD=[REDACTED password]',
  'const token = await getToken2();\npassword = input("Password: ")\nsecret = os.environ["S3"]',
  'password: string;\npassword: Optional[str] = None\n  password: hashedValue,\npassword: SecretStr',
  'console.log("Password: " + given + " was wrong 3x")',
  '{"label":"Password:","hint":"abc123def"}',
  '{"password": "Password", "token": null, "max_tokens": 4096, "secret": true}',
  'password: The password of the user.\nPassword: required',
  `{"next_page_token":"${HEX}","key":"${HEX}","cache_key":"${HEX}","public_key":"${HEX}"}`,
  `commit ${HEX}\nid: 550e8400-e29b-41d4-a716-446655440000`,
  '| password | varchar(255) |\npassword:\n  type: string\nPassword: At least 12 characters',
  'The secret: keep batches small.',
  'resenha: excelente\n密码：用户登录时使用\n{"Passwort": "Passwort vergessen"}',
  'postgres://user:password@localhost/db and http://localhost:4873/@scope/name',
  'PWD=/home/user1\nPRIVATE_KEY=./keys/id_ed25519\nauth: https://login.h/oauth2',
  'docker run -u 1000:1000 image --password-stdin',
  'arn:aws:secretsmanager:eu-west-1:1:secret:shop-a1B2c3',
  'sk-learn-compatible-estimators-and-their-pipelines npm_config_registry_with_a_long_name',
  '"required": ["password", "address1"]',
])('%s raises no alarm', (text) => {
  expect(found(text)).toEqual([]);
});

test('secret names are told from their neighbours', () => {
  const secret = ['PGPASSWORD', 'STRIPE_KEY', 'api_key[]', 'X-Auth-Token', 'clientSecret', '--pat', 'password2'];
  const other = ['PATH', 'max_tokens', 'author', 'bypass', 'nextPageToken', 'SSH_AUTH_SOCK', 'PASSWORD_FILE', 'monkey'];
  expect([...secret, ...other].filter(isSecretName)).toEqual(secret);
});

test('a password of any characters goes whole, and JSON stays JSON at every depth', () => {
  const passwords = fc.string({ unit: 'grapheme-ascii', maxLength: 20 }).map((rest) => `Xk29${rest}q7`);
  fc.assert(
    fc.property(passwords, fc.integer({ min: 0, max: 2 }), fc.constantFrom(0, 2), (password, depth, indent) => {
      const nest = (value: string) => {
        let text = JSON.stringify({ user: 'ada', password: value, port: 5432 }, null, indent);
        for (let level = 0; level < depth; level++) text = JSON.stringify({ body: text }, null, indent);
        return text;
      };
      expect(redacted(nest(password))).toBe(nest('GONE'));
    }),
    SEED,
  );
});

test('whatever the strings of a JSON text hold, it is JSON after redaction', () => {
  const pieces = fc.constantFrom(
    ...['password', 'TOKEN', '=', ': ', '"', "'", '\\', '\n', ' ', 'Xk29vLq0zt', 'a://u:', '@h', '?', '&', '<', '>'],
  );
  const strings = fc.array(pieces, { maxLength: 12 }).map((parts) => parts.join(''));
  fc.assert(
    fc.property(fc.array(strings, { maxLength: 4 }), (texts) => {
      expect(JSON.parse(redacted(JSON.stringify(texts)))).toHaveLength(texts.length);
    }),
    { ...SEED, numRuns: 3000 },
  );
});

test.each(RUNS_IN_TEXT)('a long run of %s is searched to its end', (unit) => {
  expect(found(`${unit.repeat(200_000 / unit.length)}@\n${TOKEN}`)).toContain(TOKEN);
});

test.each([
  ['id,user,password\r\n1,ada,Wq81kLm3\r\n,"Byron, G","a,b;c9!x"\r\n3,eve,\r\n', ['Wq81kLm3', 'a,b;c9!x']],
  [`\ufeffname;API Key\nshop;${HEX}\nnone;NULL`, [HEX]],
  ['table\tprimary_key\ttokens\norders\tid2024x\t4096', []],
  ...[',user,password', '#,user,password', 'cost ($),user,password'].map((header): [string, string[]] => [
    `${header}\n1,ada,Wq81kLm3\n,eve,Zr52nPo7`,
    ['Wq81kLm3', 'Zr52nPo7'],
  ]),
  ['id,password,user\n,Wq81kLm3,ada', ['Wq81kLm3']],
  ['id, user, password\n1, ada, Wq81kLm3', ['Wq81kLm3']],
  ['Name;Kennwort\nada;Wq81kLm3', ['Wq81kLm3']],
  ['user,password\n\nada,MyPassword1\n\ntoken,Wq81kLm3\n\neve,Zr52nPo7', ['MyPassword1', 'Wq81kLm3', 'Zr52nPo7']],
  ['user,password\nada,Wq81kLm3\n\ntoken,swordfish\neve,Zr52nPo7', ['Wq81kLm3', 'swordfish', 'Zr52nPo7']],
  ['user;password\r\r\nada;Wq81kLm3\r\r\nsession;admin\r\r\neve;marmalade', ['Wq81kLm3', 'marmalade']],
  ['| User | Password |\n|-|-|\n| ada | Wq81kLm3 |\n\n| User | Region |\n|-|-|\n| eve | europe1 |', ['Wq81kLm3']],
  ['| User | Password |\n|-|-|\n| ada | Wq81kLm3 |\n| - | - |\n| eve | Zr52nPo7 |', ['Wq81kLm3', 'Zr52nPo7']],
  ['id|password|user\n1|Wq81kLm3|ada', ['Wq81kLm3']],
  ['| User | Password |\n| --- | :---: |\n| ada | `Wq81kLm3` |\n| eve | Zr52nPo7   |', ['Wq81kLm3', 'Zr52nPo7']],
  ['user,password\r\nada,Wq81kLm3\r\n\r\npassword,owner\r\nZr52nPo7,evelyn', ['Wq81kLm3', 'Zr52nPo7']],
  ['id,password,note\n1,Wq81kLm3,\nid,pin,passphrase\n2,,Zr52nPo7', ['Wq81kLm3', 'Zr52nPo7']],
  [
    '| User | Password | Host |\n|-|-|-|\n| ada | Wq81kLm3 | a |\n\n## Test\n\n| User | Host | Password |\n|-|-|-|\n| eve | test01 | Zr52nPo7 |',
    ['Wq81kLm3', 'Zr52nPo7'],
  ],
  ['| Token | Bits |\n| --- | --- |\n| `Float16_BE` | 16 |', []],
  ['| Field | Password |\n| --- | --- |\n| Least length | twelve letters |', []],
  ['login(user,password,host)\ncheck(a,sha256sum2,c)', []],
  ['user, password, and token\nare, described2, below', []],
])('a column of %j is known by its heading', (text, secrets) => {
  expect(found(text)).toEqual(secrets);
});
