import type { ScannedFile } from '../base/jobs';
import { isSecretFileName } from './secret-names';
import { jsonSettings, lineSettings, type Setting, xmlSettings } from './settings';

/** `hasOnlySettings` is false for JSON or XML that may be an answer with data, which is full of random values. */
type FileKind =
  | { readonly type: 'credential' | 'text' }
  | { readonly type: 'configuration'; readonly read: (text: string) => Setting[]; readonly hasOnlySettings: boolean }
  | { readonly type: 'code'; readonly language: string };

const CREDENTIAL =
  /^(?:(?:.*[._])?(?:pgpass(?:\.conf)?|netrc|htpasswd|htdigest|authinfo|erlang\.cookie)|g?shadow|id_(?:[rd]sa|ecdsa|ed25519)[\w-]*|(?!.*pub).*\.(?:key|ppk|p8))$/i;
const IN_SECRETS_FOLDER = /(?:^|\/)\.?secrets\/(?!readme|licen[cs]e|\.git)[^/]+$/i;
/** A file with only a value in it has one of these extensions, or none. */
const BARE_FILE = /^(\.?[\p{L}\d_-]+(?:\.(?:secrets?|token|pass|password|pwd?))?)(?:\.txt)?$/iu;
const SENTENCE = /^[^#\n]{0,200}?(?:(?:\p{L}+ ){2}\p{L}+[.?!:](?:\s|$)|(?:\p{L}+,? ){8}|[。？])/mu;
const CONFIGURATION =
  /\.(?:tf|tfvars|hcl|nomad|cnf|service|bat|cmd|fish|ksh)$|^\.?env(?:rc)?(?:\.|$)|^\.\w+(?:rc|cfg|profile)$|^(?:docker|container)file\./i;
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

export function kindOfFile({ paths, language }: ScannedFile, text: string): FileKind {
  const names = paths.map((path) => path.slice(path.lastIndexOf('/') + 1));
  if (language === undefined && paths.some((path) => isCredential(path, text))) return { type: 'credential' };
  if (language === 'json' || language === 'xml' || (!language && names.some((name) => name.endsWith('.config')))) {
    const hasOnlySettings = names.some((name) => /\.(?:json[c5]?|config)$|(?:config|settings).*\.xml$/i.test(name));
    return { type: 'configuration', read: language === 'json' ? jsonSettings : xmlSettings, hasOnlySettings };
  }
  const isConfiguration = language
    ? CONFIGURATION_LANGUAGES.test(language)
    : names.some((name) => CONFIGURATION.test(name)) || /^#!.*sh\b/.test(text);
  if (isConfiguration) return { type: 'configuration', read: lineSettings, hasOnlySettings: true };
  const grammar = language ?? names.map((name) => CODE_EXTENSIONS.exec(name)?.[1]).find(Boolean);
  return grammar && !TEXT_LANGUAGES.test(grammar) ? { type: 'code', language: grammar } : { type: 'text' };
}
