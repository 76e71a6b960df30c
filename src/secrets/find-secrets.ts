import { lintSource } from '@secretlint/core';
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { ScannedFile, Secret } from '../base/jobs';
import { CREDENTIAL_FILE, findCandidates, mergeSecrets } from './detector';
import { type FileKind, kindOfFile } from './file-kinds';
import { findInCode } from './in-code';
import { findInConfiguration } from './in-configuration';
import { isPlaceholder } from './secret-values';

/** Secretlint compares each finding with every other, so it gets a text in pieces. */
const PIECE = 16_384;
const LONGEST_TOKEN = 2048;

const KINDS: Readonly<Record<string, string>> = {
  aws: 'AWS key',
  privatekey: 'private key',
  github: 'GitHub token',
  gitlab: 'GitLab token',
  openai: 'OpenAI key',
};

// A comment in the content must not switch the scan off. The GCP rule reads files, and its keys are private keys anyway.
// Addresses are left to our own detector, which knows where their passwords end.
const config = {
  rules: rules
    .filter(({ meta }) => !/-(?:filter-comments|gcp|basicauth|database-connection-string)$/.test(meta.id))
    .map((rule) => ({ id: rule.meta.id.replace('@secretlint/secretlint-rule-', ''), rule })),
};

/** Whatever those rules find holds one of these. Few texts do, and one look takes a sixth of the time of the rules. */
const VENDOR_MARK = new RegExp(
  [
    /A[3AGIKNRS][A-Z\d]{18}|(?:ACCESS|[Aa]ccess)_?(?:KEY|[Kk]ey)["']?\s*[:=]/,
    /PRIVATE KEY|T3BlbkFJ|x-oauth-basic|_authToken|[Kk][Ss]\.[Ss][Ll][Aa]|SG\.|hv[sbr]\.|dapi/,
    /(?:xox[abopr]|xapp|sk-ant|glpat|tskey)-/,
    /(?:npm|gsk|hf|lin_api|ntn|shp[a-z]{2}|k_live|k_test|gh[pousr]|_pat|glc|glsa|ops|vc[piark]|figd|cfk|cf[ua]t)_/,
  ]
    .map(({ source }) => source)
    .join('|'),
);

// Secretlint's profiler keeps every mark and searches them all at each new one, so that scans would grow ever slower.
performance.mark = (() => undefined) as unknown as typeof performance.mark;

/** Secretlint's ranges can start at a key's name and end inside its value. */
function locate(text: string, start: number, end: number, value: unknown): [number, number] {
  if (typeof value !== 'string' || value.length !== end - start) return [start, end];
  const at = Math.max(start, text.indexOf(value, start));
  return [at, at + value.length];
}

async function findVendorForms(text: string, offset: number): Promise<Secret[]> {
  // Same-length blanks: a token after an escaped line end must still start a word, and a BOM would shift each range.
  const content = text.replace(/\\[nrt]/g, '  ').replace(/^\ufeff/, ' ');
  if (!VENDOR_MARK.test(content)) return [];
  const { messages } = await lintSource({
    source: { content, filePath: 'resource.txt', ext: '.txt', contentType: 'text' },
    options: { config, noPhysicFilePath: true },
  });
  return messages.flatMap(({ ruleId, range, data }) => {
    const [start, end] = locate(content, range[0], range[1], Object.values(data ?? {})[0]);
    if (isPlaceholder(text.slice(start, end))) return [];
    return { start: offset + start, end: offset + end, kind: KINDS[ruleId] ?? `${ruleId} token` };
  });
}

function findByKind(text: string, file: ScannedFile | undefined): Secret[] {
  const kind: FileKind = file ? kindOfFile(file, text) : { type: 'text' };
  const candidates = findCandidates(text);
  switch (kind.type) {
    case 'credential': {
      const value = text.trim();
      const start = text.indexOf(value);
      // The lines of a longer file also name hosts and users, which other files may mention.
      const whole = { start, end: start + value.length, kind: CREDENTIAL_FILE };
      return value ? [/\s/.test(value) ? { ...whole, isGuess: true } : whole] : [];
    }
    case 'configuration':
      return [
        // In a script, backticks hold a command.
        ...candidates.filter(({ start, isNamed }) => !isNamed || !text.startsWith('=`', start - 2)),
        ...findInConfiguration(text, kind.syntax, kind.hasOnlySettings),
      ];
    case 'code':
      return findInCode(text, kind.language, candidates) ?? candidates;
    case 'text':
      return candidates;
  }
}

/** Our own rules, and secretlint for the many vendors that it keeps up with. Without `file`, the text is plain. */
export async function findSecrets(text: string, file?: ScannedFile): Promise<Secret[]> {
  const found = [findByKind(text, file)];
  for (let from = 0; from < text.length; from += PIECE) {
    found.push(await findVendorForms(text.slice(from, from + PIECE + LONGEST_TOKEN), from));
  }
  return mergeSecrets(found.flat());
}
