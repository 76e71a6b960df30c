import type { ScannedFile, Secret } from '../base/jobs';
import { CREDENTIAL_FILE, findCandidates, mergeSecrets } from './detector';
import { kindOfFile } from './file-kinds';
import { findInSettings } from './in-settings';

/** The secrets of a text, by the kind of its file. Without `file`, the text is plain. */
export async function findSecrets(text: string, file?: ScannedFile): Promise<Secret[]> {
  const kind = kindOfFile(file ?? { paths: [], language: 'markdown' }, text);
  if (kind.type === 'credential') {
    const value = text.trim();
    const start = text.indexOf(value);
    // The lines of a longer file also name hosts and users, which other files may mention.
    const whole = { start, end: start + value.length, kind: CREDENTIAL_FILE };
    return value ? [/\s/.test(value) ? { ...whole, isGuess: true } : whole] : [];
  }
  const candidates = findCandidates(text);
  if (kind.type === 'code') {
    const { findInCode } = await import('./in-code');
    return mergeSecrets(findInCode(text, kind.language, candidates));
  }
  if (kind.type !== 'configuration') return mergeSecrets(candidates);
  // In a script, backticks hold a command.
  const plain: Secret[] = candidates.filter(({ start, isNamed }) => !isNamed || !text.startsWith('=`', start - 2));
  return mergeSecrets(plain.concat(findInSettings(text, kind.read(text), kind.hasOnlySettings)));
}
