import type { Secret } from '../base/jobs';
import { isPlaceholder, isSecretValue, looksRandom } from './secret-values';

// Secrets that their own form gives away, or the fixed words around them.

interface Shape {
  readonly kind: string;
  /** The secret is the last group that took part, or else the whole match. */
  readonly pattern: RegExp;
  /** What every match holds, where that is much quicker to look for. */
  readonly needs?: string;
  readonly isSecret: (value: string) => boolean;
}

const VENDORS: readonly (readonly [kind: string, prefix: RegExp, rest: RegExp])[] = [
  ['GitHub token', /gh[pousr]_|github_pat_/, /\d+_[\w.-]{30,}|\w{30,}/],
  ['GitLab token', /gl(?:pat|rt|dt|ptt)-/, /[\w-]{20,}/],
  ['Slack token', /xox[abeoprs]-|xapp-/, /[\w-]{20,}/],
  ['Stripe key', /[sr]k_(?:live|test)_|whsec_/, /[\w+/]{24,}|\w{16,}/],
  ['AWS key', /A[KS]IA/, /[A-Z\d]{16}\b/],
  ['Google key', /AIza|ya29\.|GOCSPX-/, /(?:\w\.)?[\w-]{20,}(?:\.[\w-]+)*/],
  ['JSON web token', /(?<!_)eyJ/, /[\w-]{10,}\.[\w-]{10,}\.[\w-]{10,}/],
  ['API key', /(?:sk|xai|pplx|tvly|pypi|xkeysib|tskey|AGE-SECRET-KEY)-|hv[sbr]\./, /[\w-]{30,}/],
  ['API key', /SG\./, /[\w-]{20,}\.[\w-]{30,}/],
  ['access token', /(?:npm|hf|gsk|r8|ntn|sbp|pscale_tkn|lin_api|do[por]_v1|glsa|figd|dckr_pat)_/, /[\w-]{26,}/],
  ['access token', /(?:shp(?:at|ss|[cp]a)|sntry[su]|cf(?:k|[ua]t)|vc[piark])_/, /[a-zA-Z\d]{20}[\w-]*/],
  ['access token', /glc_|ops_(?=ey)|ATATT3/, /[\w+/-]{32,}[\w=]*/],
  ['access token', /dapi/, /[\da-f]{32}/],
];
const afterPrefix = VENDORS.map(([, prefix, rest]) => `(?<=(?<![a-zA-Z\\d-])(${prefix.source}))(?:${rest.source})`);
/** One pass for all vendors. It stops where a prefix may end, which takes a third of the time of trying each at each word. */
const VENDOR_TOKEN = new RegExp(`(?:[_.-](?=[\\w+/.-]{16})|IA|za|yJ|T3|dapi)(?:${afterPrefix.join('|')})`, 'g');

const isPassword = (value: string): boolean => isSecretValue(value, 'password', true);

function holdsPassword(base64: string): boolean {
  const password = /^[ -9;-~]*:([ -~]+)$/.exec(Buffer.from(base64, 'base64').toString())?.[1];
  return password !== undefined && !isPlaceholder(password);
}

/** The argument of an option, in quotes or not. */
const ARGUMENT = /(?:'([^'\n]{1,256})'|"([^"\n]{1,256})"|([^\s'"`\\]{0,256}[^\s'"`\\;]))/.source;

/** A command is written as a line, or as a list of its words. */
const LATER = /(?=["' \n])(?:[^\n]|\n *- ){0,99}?(?<=[ "'])/.source;
const NEXT = /(?:["'], ?| |\n *- )/.source;
/** The search starts from the option, whose dash is rare and quick to find. */
const option = (letter: string, programs: string): string => `-${letter}(?<=\\b(?:${programs})${LATER}-${letter})`;
const PASSWORD_OPTIONS = [
  `${option('p', 'mysql\\w{0,5}|mariadb(?:-admin)?')}(?!["'][,\\]])`,
  `${option('p', 'sshpass|docker login|mongosh|mongo')}${NEXT}?`,
  option('a', 'redis-cli') + NEXT,
  option('P', 'sqlcmd') + NEXT,
  option('w', 'ldap\\w{3,6}') + NEXT,
  /-SecureString(?<=ConvertTo.{13}) (?:-String )?(?!-)|-(?<=htpasswd -)\w{0,3}b\w{0,3} \S{1,99} \S{1,99} /.source,
];

const SHAPES: readonly Shape[] = [
  {
    kind: 'private key',
    pattern:
      /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:[\w\s+/=:,."'#*>]|-(?!-)){40,16000}(?:-----END [A-Z ]+-----)?/dg,
    isSecret: (value) => /[\w+/]{40}/.test(value),
  },
  {
    kind: 'bearer token',
    pattern: /\b[Bb]earer ([\w.~+/|:-]{15,}[\w+/]=*)/dg,
    isSecret: (value) => isSecretValue(value, 'token', false),
  },
  { kind: 'password', pattern: /\b[Bb]asic ([a-zA-Z\d+/]{8,}=*)/dg, isSecret: holdsPassword },
  {
    kind: 'webhook address',
    pattern: /\.(?:slack\.com\/services\/\w+\/\w+\/|com\/api\/webhooks\/\d+\/|telegram\.org\/bot\d+:)([\w-]{20,})/dg,
    isSecret: looksRandom,
  },
  {
    kind: 'password',
    pattern:
      /\s(?:-u|--user|--proxy-user)[ =]?(?:'[^\s:']{0,99}:([^'\n]{1,256})'|"[^\s:"]{0,99}:([^"\n]{1,256})"|[^\s:'"]{0,99}:([^\s'"`\\]{1,256}))/dg,
    // `docker run -u 1000:1000` names a group.
    isSecret: (value) => isPassword(value) && !/^\d{1,5}$/.test(value),
  },
  { kind: 'password', pattern: new RegExp(`(?:${PASSWORD_OPTIONS.join('|')})${ARGUMENT}`, 'dg'), isSecret: isPassword },
  {
    kind: 'password',
    pattern: new RegExp(`(?:IDENTIFIED BY|identified by(?<=\\b(?:user|USER|to) \\S{1,99} .{13})) ${ARGUMENT}`, 'dg'),
    isSecret: isPassword,
  },
  {
    kind: 'password',
    // Oracle's `user/password@host`.
    needs: '@',
    pattern:
      /\b(?:(?:sqlplus|sqlldr|expdp|impdp|target|connect|conn)(?: -\w+){0,3} +(?:userid=)?['"]?|jdbc:oracle:\w{1,9}:)[\w#$]{1,128}\/(?:"([^"\n]{1,128})"|([^\s"/@]{1,128}))@/dgi,
    isSecret: isPassword,
  },
  {
    kind: 'password hash',
    needs: '$',
    pattern: /\$\$?(?:2[abxy]|apr1|argon2id?)\$[\w$=,./+]{28,200}/dg,
    isSecret: looksRandom,
  },
  { kind: 'password', needs: '@', pattern: /(?<=\w):([^\s:"'`]{4,99})@(?:tcp|unix)\(/dg, isSecret: isPassword },
];

/** `matchAll` copies its pattern, which takes longer than searching a name or a URI. */
function matches(text: string, pattern: RegExp): RegExpExecArray[] {
  const all: RegExpExecArray[] = [];
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) all.push(match);
  return all;
}

export function mayHoldVendorToken(text: string): boolean {
  return text.search(VENDOR_TOKEN) >= 0;
}

function findVendorTokens(text: string): Secret[] {
  const secrets: Secret[] = [];
  for (const match of matches(text, VENDOR_TOKEN)) {
    const vendor = match.findLastIndex(Boolean);
    const start = text.lastIndexOf(match[vendor] ?? '', match.index);
    const end = match.index + match[0].length;
    const token = text.slice(start, end);
    const isName = /^[a-z\d]+(?:[_-](?:[a-z]{1,15}\d?|\d{1,4}))+$/.test(token);
    if (!isName && !isPlaceholder(token)) secrets.push({ start, end, kind: VENDORS[vendor - 1]?.[0] ?? 'token' });
  }
  return secrets;
}

/** A site names its session's cookie as it likes, so any cookie that a machine made counts. */
function findCookies(text: string): Secret[] {
  const secrets: Secret[] = [];
  for (const header of matches(text, /\bcookie["']?[:= ] ?["']?[^\n"']{1,8192}/gi)) {
    for (const { 0: pair, 1: name = '', 2: value = '', index } of header[0].matchAll(/([\w.-]{1,80})=([^\s;,\\]+)/g)) {
      const end = header.index + index + pair.length;
      const isSecret = isSecretValue(value, /sess|sid|auth/i.test(name) ? 'token' : 'key', false);
      if (isSecret) secrets.push({ start: end - value.length, end, kind: 'cookie' });
    }
  }
  return secrets;
}

export function findShapes(text: string): Secret[] {
  const secrets = findVendorTokens(text).concat(findCookies(text));
  for (const { kind, pattern, needs = '', isSecret } of SHAPES) {
    if (!text.includes(needs)) continue;
    for (const { indices } of matches(text, pattern)) {
      const [start, end] = indices?.findLast(Boolean) ?? [0, 0];
      if (isSecret(text.slice(start, end))) secrets.push({ start, end, kind });
    }
  }
  return secrets;
}
