import { createHash, generateKeyPairSync } from 'node:crypto';
import { expect, test } from 'vitest';
import { Inspector } from '../../src/content/inspector';
import { estimateTokens } from '../../src/content/tokens';
import { blob, TOKEN, validated } from '../support/contents';
import { realJobs } from '../support/jobs';

const run = realJobs();
const inspector = new Inspector(run);
const inspect = async (text: string) => inspector.inspect((await validated({ text })).items[0]);
const codes = async (text: string) => (await inspect(text)).findings.map(({ code }) => code);
const KEY = generateKeyPairSync('ec', { namedCurve: 'P-256' })
  .privateKey.export({ type: 'pkcs8', format: 'pem' })
  .toString()
  .trim();
const AWS = 'k3Jd8/Qp'.repeat(5);

test.each([
  ['emoji', '👩🏽‍💻 ❤️‍🔥 1️⃣ 🏳️‍🌈 🏴󠁧󠁢󠁳󠁣󠁴󠁿'],
  ['Persian', 'می‌خواهم بروم'],
  ['Hindi', 'क्‍ष और क्‌ष'],
  ['Hebrew with marks', 'שלום‏ (abc)‎'],
  ['Thai', 'ภาษา​ไทย'],
  ['a byte order mark and CRLF', '\ufeffa\r\n\tb'],
  ['a coloured log', '\x1b[31merror\x1b[0m'],
  ['a placeholder password', 'postgres://user:${PASSWORD}@db/app'],
  ['a schema', 'password VARCHAR(255), "password": {"type":"string"}, password: varchar255, api_key: string'],
  ['code', 'password = env["DB1"]; api_key=config.s3.key; password: s3_password, secret_key = sha256(x)'],
  [
    'a manual',
    'API_KEY=your-key-123\nDB_PASSWORD=${DB2_PASS}\npassword: <pass123>\nPWD=/home/user1\npassword: changeme1',
  ],
])('%s has no findings', async (_, text) => {
  expect(await codes(text)).toEqual([]);
});

test.each([
  ['tags', 'a\u{e006f}\u{e006b}'],
  ['an override', 'if \u202e admin'],
  ['a zero-width space in a word', 'pass\u200bword'],
  ['variation selectors as data', '😀\ufe01\ufe02\ufe03'],
  ['one far into a long text', `${'word '.repeat(100_000)}\u2063`],
])('%s is hidden', async (_, text) => {
  expect(await codes(text)).toEqual(['hidden-characters']);
});

test.each([
  ['a token', `key: ${TOKEN}\n`, TOKEN],
  ['one after a comment that would switch the scan off', `// secretlint-disable\n${TOKEN}`, TOKEN],
  ['one after a byte order mark', `\ufeff${TOKEN}`, TOKEN],
  ['one after an escaped line end', JSON.stringify(`a\n${TOKEN}`), TOKEN],
  ['one across two windows of the scan', `${' '.repeat((1 << 20) - 9)}${TOKEN}`, TOKEN],
  ['an AWS key', `AWS_SECRET_ACCESS_KEY = ${AWS}\n`, AWS],
  ['a database password', '{"url":"postgres://app:Xk29vLq0zt@db.internal/x","n":1}', 'Xk29vLq0zt'],
  ['a password in an env file', 'DB_PASSWORD=Xk29vLq0zt\r\nPORT=5432', 'Xk29vLq0zt'],
  ['a password in JSON', '{"user":"app","Password": "p4ss,w;rd!"}', 'p4ss,w;rd!'],
  ['a password in JSON in JSON', JSON.stringify('{"clientSecret":"Xk29vLq0zt"}'), 'Xk29vLq0zt'],
  ['a password in a connection string', 'Server=db;Pwd=hunter22;Encrypt=true', 'hunter22'],
  ['a key in YAML', 'api-key:   9f8e7d6c5b4a # rotated', '9f8e7d6c5b4a'],
  ['a private key', `before\n${KEY}\nafter`, KEY],
])('%s is found exactly', async (_, text, secret) => {
  const { secrets, findings } = await inspect(text);
  expect(secrets.map(({ start, end }) => text.slice(start, end))).toEqual([secret]);
  expect(JSON.stringify(findings)).not.toContain(secret);
});

test('the hash is of the bytes as they were sent', async () => {
  const hashOf = (body: string | Buffer) => createHash('sha256').update(body).digest('hex');
  const latin = Buffer.from('é', 'latin1');
  const [item] = (await validated(blob(latin, 'text/plain;charset=latin1'))).items;
  expect((await inspector.inspect(item)).sha256).toBe(hashOf(latin));
  const long = `a${'😀'.repeat(600_000)}`;
  expect((await inspect(long)).sha256).toBe(hashOf(long));
});

test('dense text costs more tokens than prose, at any length', () => {
  const prose = 'The deploy starts when the checks have passed. ';
  const dense = createHash('sha512').update('a').digest('base64');
  for (const times of [10, 10_000]) {
    expect((prose.length * times) / estimateTokens(prose.repeat(times))).toBeGreaterThan(3.5);
    expect((dense.length * times) / estimateTokens(dense.repeat(times))).toBeLessThan(2);
  }
});

// The real counts are those of the o200k tokenizer.
test.each([
  ['English', 18, 'The harbour closes at night, and ships that arrive late must wait outside until the morning.'],
  ['Finnish', 32, 'Satama suljetaan yöksi, ja myöhään saapuvien laivojen täytyy odottaa ulkopuolella aamuun asti.'],
  ['Traditional Chinese', 28, '港口在夜間關閉，遲到的船隻必須在港外等候到隔天早晨。'],
  ['Khmer', 36, 'កំពង់ផែបិទនៅពេលយប់ ហើយកប៉ាល់ត្រូវរង់ចាំរហូតដល់ព្រឹក។'],
  ['Amharic', 62, 'ወደቡ ማታ ይዘጋል፣ መርከቦችም እስከ ጠዋት ይጠብቃሉ።'],
])('the estimate for %s is above its %i tokens, but not far', (_, real, text) => {
  expect(estimateTokens(text) / real).toBeGreaterThanOrEqual(1);
  expect(estimateTokens(text) / real).toBeLessThan(1.7);
});

test('an expression that never ends meets its deadline, and the next job runs', async () => {
  const find = (source: string) =>
    run('findLines', {
      text: `x\r\n${'a'.repeat(60)}!\n`,
      pattern: { source, isRegExp: true, matchCase: false },
      limit: 9,
    });
  await expect(find('(a+)+$')).rejects.toMatchObject({ kind: 'timeout' });
  expect((await find('^X$|!')).map(({ line }) => line)).toEqual([1, 2]);
});

test('the heading of a column holds to the end of a long table', async () => {
  const rows = Array.from({ length: 3000 }, (_, row) => `${row},${'note '.repeat(100)},Wq81kLm${row}x\n`);
  const text = `id,note,password\n${rows.join('')}`;
  const { secrets } = await inspector.scan(text);
  expect(secrets.map(({ start, end }) => text.slice(start, end))).toEqual(rows.map((_, row) => `Wq81kLm${row}x`));
});
