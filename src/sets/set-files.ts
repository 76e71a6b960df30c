import { changeFile } from '../base/change-file';
import { decodeText, encodeLike } from '../config/encoding';
import { Failure, messageOf } from '../base/failure';
import { type ParsedSetFile, parseSetFile, SET_LIMITS } from './set-file';
import { readSmallFile } from '../base/disk';

/** A file that does not exist has no sets. */
export async function readSetFile(path: string): Promise<ParsedSetFile> {
  try {
    return parseSetFile(decodeText((await readSmallFile(path, SET_LIMITS.fileMegabytes)) ?? new Uint8Array()));
  } catch (error) {
    return { sets: [], problem: { line: 0, message: messageOf(error) } };
  }
}

/** Changes the file as it is on disk now, and keeps its encoding. A broken file is neither touched nor written. */
export async function editSetFile(
  path: string,
  edit: (text: string, parsed: ParsedSetFile) => string,
): Promise<{ before: ParsedSetFile; after: ParsedSetFile }> {
  const { fileMegabytes } = SET_LIMITS;
  let versions!: { before: ParsedSetFile; after: ParsedSetFile };
  const change = (bytes: Uint8Array = new Uint8Array()): Uint8Array => {
    const text = decodeText(bytes);
    const before = parseSetFile(text);
    if (before.problem) throw new Error(`${before.problem.message} Correct that first.`);
    if (text.includes('\ufffd')) throw new Error('It holds a character that is not UTF-8. Save it as UTF-8 first.');
    const edited = edit(text, before);
    const changed = encodeLike(bytes, edited);
    if (changed.length > fileMegabytes * 2 ** 20) {
      throw new Error(`It would be larger than the limit of ${fileMegabytes} MB. Delete a set first.`);
    }
    const after = parseSetFile(edited);
    if (after.problem) throw new Error(after.problem.message);
    versions = { before, after };
    return changed;
  };
  await changeFile(path, change, { maxMegabytes: fileMegabytes }).catch((error: unknown) => {
    throw error instanceof Failure ? error : new Failure('unavailable', `${path} was not changed. ${messageOf(error)}`);
  });
  return versions;
}
