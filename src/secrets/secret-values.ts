import { endsWithSecret, NAME_STEM, nameKind, type NameKind } from './secret-names';

// Each pattern here is about the whole of a value. A word inside a value never excuses it.

const anyOf = (words: string): string => `(?:${words.split(/\s+/).join('|')})`;
const whole = (...forms: RegExp[]): RegExp => new RegExp(`^(?:${forms.map(({ source }) => source).join('|')})$`);

const MAX_EXCUSED_LENGTH = 300;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** As AWS writes them: `subnet-0a1b2c3d4e5f6a7b8`. */
const CLOUD_ID = /^[a-z]{1,8}-0[\da-f]{16}$/;

const REFERENCE = whole(
  /(?:(?:\$?[$#]\{[^{}]*\}|\$?\{\{[^{}]*\}\}|\$\$?\([^()]*\)|<%[^%]*%>|%\(\w+\)s|%\w+%)[\s:/._-]*)+/,
  /\$\$?(?:[A-Z_][A-Z\d_]*|[a-zA-Z_]+\d?|env:\w+)(?:[/:.][\w/:.$-]*)?|\$\([\w-]+|(?:\W{0,3}%[sdv]){1,9}\W{0,3}|\w+\([A-Z_]+\)/,
  // Terraform's variables, and the attributes of its resources.
  /(?:var|local|module|data|each|[a-z]+_[a-z_\d]+\.[\w-]+)(?:\.[a-z_][\w[\]*-]*)+/,
  /!(?:Ref|Sub|GetAtt|secret|vault)\b.*/,
);
const BLANK = whole(
  /(?:[a-zA-Z]{1,10}[_-]){0,3}(?:<[\w .:/|'-]+>|\{[\w.:*+-]+\}|\[[a-zA-Z_ .:-]+\]|\[REDACTED[^\]]*\]?)/,
  /(?:\w{1,10}[_-]){0,3}(?:[xX][xX_-]{2,}|[*•.…]{3,}\w{0,4}|…)/,
  // The keys that AWS prints in its manuals.
  /[\w/+]{13,}EXAMPLE(?:KEY)?/,
);
const SECRET_WORD = anyOf('pass(?:word|wd|phrase)? pwd? secret token key credential');
/** `your-github-token` and `API_KEY_HERE`. */
const INSTRUCTION = new RegExp(
  `^(?:${anyOf('(?:[a-z]{1,8}[_-])?your insert enter paste replace put add')}[a-z ._-]*${SECRET_WORD}|[a-z ._-]*${SECRET_WORD}[ ._-]?(?:goes[ ._-])?here|${anyOf('change replace')}[ ._-]?${anyOf('me this it')})(?:[._-]?\\d{1,3})?$`,
  'i',
);
/** `masteruserpassword` and `X-Api-Key` only name a secret. */
const DESCRIPTION = new RegExp(
  `^(?:${anyOf(`${SECRET_WORD} my the an? x some your new old current user(?:name)? master admin root db database api
  access auth client app id session refresh private bearer example sample test dummy fake mock placeholder redacted
  value str(?:ing)?`)}[ ._'/-]?){1,6}$`,
  'i',
);
const PATH_OR_ADDRESS = /^(?:~|\.{1,2}|[a-zA-Z]:)?[/\\]+[\w .@-]+(?:[/\\]+[\w .@-]*)*$|^[a-z][a-z\d+.-]*:\/\//;
const FILE_OR_ARN = /^[\w./-]+\.(?:pem|key|crt|p12|pfx|jks|json|ya?ml|txt|gz)$|^(?:[au]rn:|sha\d+[:-])\S+$/;
/** Switches, types, results, algorithms, and the defaults that every manual prints. */
const SETTING = new RegExp(
  `^(?:${anyOf(`true false null none nil undefined empty blank unset default required optional hidden masked enabled
  disabled inherit read write include omit same-origin text number integer boolean bool bytes object array varchar char unknown never
  void input prompt encrypted hashed hash plain plaintext bcrypt invalid missing incorrect wrong expired success failure
  fail failed passed skipped pending error same auto await async function lambda self this yield guest testing demo foobar
  something todo postgres postgresql mysql mariadb redis mongo mongodb neo4j elastic rabbitmq minioadmin localhost
  production development basic`)}|${anyOf(`sha md base utf argon aes [rhe]s ed u?int bytes n?varchar pbkdf uuid oauth
  scram-sha (?:aws4-)?hmac-sha`)}-?v?\\d{1,5}(?:-?[a-z]{1,3})?|\\d{1,3}-[a-z]+|[~^<>=v ]*\\d+(?:\\.[\\dx*]+){1,3}(?:[-+][\\w.]+)?|\\d+[ .]?(?:ms|[smhd]|(?:day|hour|minute|second)s?)|\\d{4}-\\d\\d-\\d\\d[\\dT :.+Z-]*)$`,
  'i',
);
const PLAIN_WORDS = /^(?:\p{Lu}\p{Ll}*|must|should|is|cannot)(?: (?:\p{Ll}+|\p{Lu}+|\d{1,3}),?)+$/u;
const SENTENCE_WORD =
  /(?:^| )(?:the|an?|is|are|be|must|should|at|of|to|for|if|or|not|no|in|with|when|see|from|by|your) /i;

/** A description or a message, as the files of a manual and of a translation have them under a secret's name. */
function isSentence(value: string): boolean {
  if (value.length > MAX_EXCUSED_LENGTH || !value.includes(' ')) return false;
  const signs = [PLAIN_WORDS.test(value), SENTENCE_WORD.test(value), nameKind(value)];
  return /\p{Ll}[.:?]$/u.test(value) || signs.filter(Boolean).length >= 2;
}

/** Made by a machine: little of it is words, and letters alternate with digits or change their case. */
export function looksRandom(value: string): boolean {
  if (value.length < 16 || /\s/.test(value)) return false;
  if (UUID.test(value)) return true;
  const start = value.slice(0, 200);
  const words = start.match(/[A-Z]?[a-z]{3,}|[A-Z]{3,}/g)?.filter((word) => /[aeiouy]/i.test(word)) ?? [];
  const changes = start.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[a-zA-Z])/g) ?? [];
  return changes.length >= 3 && words.join('').length < 0.65 * start.replace(/[\W_]/g, '').length;
}

/** A value that is random as a whole, and no id, digest or path by its own form. */
export function isRandomToken(value: string): boolean {
  if (/^(?=.*[!#%^*&])[\w!#%^*&$@+=-]{20,128}$/.test(value)) return looksRandom(value);
  if (!/^[\w+/~-]{16,512}={0,2}$/.test(value) || UUID.test(value) || CLOUD_ID.test(value) || isCommonplace(value))
    return false;
  return value.split(/[_-]/).some(looksRandom) || (/[A-Z]/.test(value) && looksRandom(value));
}

/** Words, joined as in the name of a variable, a header or a setting. */
export function isIdentifier(value: string): boolean {
  return (
    value.length < 100 &&
    /^[a-z_.:/-]+$/i.test(value.replace(/(?:oauth|sha|base|[sv])\d+/gi, 'a')) &&
    !looksRandom(value)
  );
}

const NAMES_A_SECRET = /\..+\.|token|(?:^|[ _.:/-])(?:pass|secret|key|credential|auth)/i;
/** How people begin a secret that they make up in a hurry. */
const MADE_UP = /^(?:super|my|top|very|dev|some|this)[ _-]/i;

/** The name of a secret in the place of its value: `REFRESH_TOKEN = 'refresh_token'`, or `secrets: [db-password]`. */
export function isSymbol(value: string): boolean {
  const words = value.replace(/(?<=[a-z])(?=[A-Z])| /g, '_');
  return isIdentifier(words) && NAMES_A_SECRET.test(words) && !MADE_UP.test(words);
}

/** `BAD_TOKEN = 'bad_token'` names a constant, and `password_changed: 1515902314` is a time. */
export function isAbout(name: string, value: string): boolean {
  const lettersOf = (text: string): string => text.toLowerCase().replace(/[_.-]/g, '');
  return lettersOf(value) === lettersOf(name) || (/^\d+$/.test(value) && !endsWithSecret(name));
}

/** A variable of a shell or a template, or the mark of something left out. */
export function isStandIn(value: string): boolean {
  return value.length <= MAX_EXCUSED_LENGTH && (REFERENCE.test(value) || BLANK.test(value));
}

/** What a README has where its reader is to put a value. */
export function isPlaceholder(value: string): boolean {
  return isStandIn(value) || (value.length <= MAX_EXCUSED_LENGTH && INSTRUCTION.test(value));
}

/** A path, an address or a plain setting: no secret even under a secret's name, and ordinary text is full of it. */
export function isCommonplace(value: string): boolean {
  return isLocation(value) || (value.length <= MAX_EXCUSED_LENGTH && (SETTING.test(value) || DESCRIPTION.test(value)));
}

/** `mysecretpassword` describes a secret in a manual, and opens a database in a configuration. */
export function isMadeOfNames(value: string): boolean {
  return /^\S{6,100}$/.test(value) && DESCRIPTION.test(value) && NAME_STEM.test(value) && !isPlaceholder(value);
}

export function isLocation(value: string): boolean {
  if (value.length > MAX_EXCUSED_LENGTH) return false;
  if (FILE_OR_ARN.test(value)) return true;
  if (!PATH_OR_ADDRESS.test(value)) return false;
  // Base64 may start with a slash, but has far more capitals than a path.
  const isBase64 = /^[a-zA-Z\d/]+$/.test(value) && value.replace(/[^A-Z]/g, '').length > value.length / 4;
  return !looksRandom(isBase64 ? value : value.replace(/^.*[/\\].*[/\\]/, ''));
}

/** A word, two words or a short number: what any sentence may hold by chance. */
function isOrdinaryWord(value: string): boolean {
  const isGibberish = value.length >= 16 && /[b-df-hj-np-tv-xz]{6}/i.test(value);
  return !isGibberish && /^(?:\p{L}[\p{Ll}\p{Lo}]*(?:[ '-]\p{L}\p{Ll}*)?|\p{Lu}+|[\d.,]{1,7})$/u.test(value);
}

/** Neither a word nor a short name, such as `shop_admin`, which stand in other places by chance. */
export function isDistinctive(value: string): boolean {
  return !isOrdinaryWord(value) && !/^[A-Za-z][a-z]+(?:(?:[_.][a-z]|[A-Z])[a-z]+){1,2}$/.test(value);
}

/** `isLiteral` says that nothing but a value can stand there. In running text and code, a value has to stand out. */
export function isSecretValue(value: string, kind: NameKind, isLiteral: boolean): boolean {
  if (value.length < 4 || !/[\p{L}\d]/u.test(value) || isPlaceholder(value) || isCommonplace(value)) return false;
  const isStrong = /^(?=.*\d)(?=.*[a-z])(?=.*[A-Z])(?=.*[!@#%&*?^])\S{8,64}$/.test(value);
  if (kind === 'key') return isStrong || (looksRandom(value) && /^[\w+/.~:$-]+=*$/.test(value));
  if (isSentence(value)) return false;
  if (kind === 'password' && isLiteral) return true;
  // `a=b` is a list of settings, such as the cookies of a request.
  if (value.length < 6 || /\s|^[\w.-]{1,30}=[^=]/.test(value) || isOrdinaryWord(value)) return false;
  const isMixed = /\d/.test(value) && /\p{L}/u.test(value);
  return (
    isMixed || looksRandom(value) || /^\p{L}{3,}(?:-\p{L}{3,}){2,}$/u.test(value) || (isLiteral && !/[_.:]/.test(value))
  );
}
