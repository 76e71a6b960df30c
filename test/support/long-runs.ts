// What the scan for secrets must get through when it is repeated many times. `npm run bench -- growth` times the same.
export const RUNS_IN_TEXT = [
  'token=',
  'token=a(',
  'pass',
  '?sig=',
  'a://b:',
  '<password>',
  'eyJ_',
  'cookie:',
  'pwd="',
  '\\',
  '%25',
  ' ',
];

export const RUNS_IN_FILES = [
  ['A.java', 'a'],
  ['A.java', '$a'],
  ['a.yml', 'a-'],
  ['a.md', 'tokens: ['],
  ['a.ts', 'token="a",'],
  ['a.yml', 'a '],
  ['a.yml', 'a: '],
  ['a.env', ' '],
  ['a.xml', '<a>'],
  ['a.json', '{"a":'],
  ['password.txt', 'a'],
];

/** Each line has a token of its own, once whole and once shortened. */
export function tokenLog(lines: number) {
  const part = (value: object) => Buffer.from(JSON.stringify(value)).toString('base64url');
  const tokens = Array.from({ length: lines }, (_, n) =>
    [{ alg: 'HS256' }, { sub: `user${n}` }, { mac: n * 7919 }].map(part).join('.'),
  );
  return tokens.map((token) => `got ${token}, logged ${token.slice(0, 45)}...`).join('\n');
}
