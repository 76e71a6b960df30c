import type { ScannedFile, Secret } from '../base/jobs';
import { CREDENTIAL_FILE, findCandidates, mergeSecrets } from './detector';
import { findInSettings } from './in-settings';
import { isSecretFileName } from './secret-names';
import { jsonSettings, lineSettings, xmlSettings } from './settings';

const CREDENTIAL =
  /^(?:(?:.*[._])?(?:pgpass(?:\.conf)?|netrc|htpasswd|htdigest|authinfo|erlang\.cookie)|g?shadow|id_(?:[rd]sa|ecdsa|ed25519)[\w-]*|(?!.*pub).*\.(?:key|ppk|p8))$/i;
const IN_SECRETS_FOLDER = /(?:^|\/)\.?secrets\/(?!readme|licen[cs]e|\.git)[^/]+$/i;
/** A file with only a value in it has one of these extensions, or none. */
const BARE_FILE = /^(\.?[\p{L}\d_-]+(?:\.(?:secrets?|token|pass|password|pwd?))?)(?:\.txt)?$/iu;
const SENTENCE = /^[^#\n]{0,200}?(?:(?:\p{L}+ ){2}\p{L}+[.?!:](?:\s|$)|(?:\p{L}+,? ){8}|[。？])/mu;
const CONFIGURATION =
  /\.(?:tf|tfvars|hcl|nomad|cnf|service|bat|cmd|fish|ksh)$|^\.?env(?:rc)?(?:\.|$)|^\.\w+(?:rc|cfg|profile)$|^(?:docker|container)file\./i;
/** Other JSON and XML may be an answer with data, which is full of random values. */
const ONLY_SETTINGS = /\.(?:json[c5]?|config)$|(?:config|settings).*\.xml$/i;
const CONFIGURATION_LANGUAGES = /^(?:yaml|ini|bash|powershell|dockerfile|makefile)$/;
/** Their secrets also stand outside of string literals. */
const TEXT_LANGUAGES = /^(?:markdown|sql|diff)$/;
/** The languages that no preview colours. */
const CODE_EXTENSIONS = /\.(scala|dart|groovy|gradle|exs?|mm|vb)$/i;

function isCredential(path: string, text: string): boolean {
  const name = path.slice(path.lastIndexOf('/') + 1).replace(/(?:\.(?:bak|old|orig)|~)$/i, '');
  if (CREDENTIAL.test(name)) return true;
  const stem = BARE_FILE.exec(name)?.[1];
  return stem !== undefined && (isSecretFileName(stem) || IN_SECRETS_FOLDER.test(path)) && !SENTENCE.test(text);
}

function findInCredential(text: string): Secret[] {
  const value = text.trim();
  const start = text.indexOf(value);
  // The lines of a longer file also name hosts and users, which other files may mention.
  const whole = { start, end: start + value.length, kind: CREDENTIAL_FILE };
  return value ? [/\s/.test(value) ? { ...whole, isGuess: true } : whole] : [];
}

/** Undefined for a file that is no configuration. */
function findInConfiguration(text: string, names: readonly string[], language?: string): Secret[] | undefined {
  const isNamed = (pattern: RegExp): boolean => names.some((name) => pattern.test(name));
  if (language === 'json') return findInSettings(text, jsonSettings(text), isNamed(ONLY_SETTINGS));
  if (language ? language === 'xml' : isNamed(/\.config$/))
    return findInSettings(text, xmlSettings(text), isNamed(ONLY_SETTINGS));
  const hasLines = language ? CONFIGURATION_LANGUAGES.test(language) : isNamed(CONFIGURATION) || /^#!.*sh\b/.test(text);
  return hasLines ? findInSettings(text, lineSettings(text), true) : undefined;
}

/** The secrets of a text, by the kind of its file: a credential, a configuration, source code or plain text. */
export async function findSecrets(text: string, file?: ScannedFile): Promise<Secret[]> {
  if (!file) return mergeSecrets(findCandidates(text));
  const { paths, language } = file;
  if (!language && paths.some((path) => isCredential(path, text))) return findInCredential(text);
  const candidates = findCandidates(text);
  const names = paths.map((path) => path.slice(path.lastIndexOf('/') + 1));
  const inSettings = findInConfiguration(text, names, language);
  if (inSettings) {
    // In a script, backticks hold a command.
    const plain = candidates.filter(({ start, isNamed }) => !isNamed || !text.startsWith('=`', start - 2));
    return mergeSecrets([...plain, ...inSettings]);
  }
  const grammar = language ?? names.map((name) => CODE_EXTENSIONS.exec(name)?.[1]).find(Boolean);
  if (!grammar || TEXT_LANGUAGES.test(grammar)) return mergeSecrets(candidates);
  return mergeSecrets((await import('./in-code')).findInCode(text, grammar, candidates));
}
