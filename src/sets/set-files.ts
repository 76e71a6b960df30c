import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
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

/** Changes the file as it is on disk now, and keeps its encoding. A broken file is not touched. */
export async function editSetFile(
  path: string,
  edit: (text: string, parsed: ParsedSetFile) => string,
): Promise<{ before: ParsedSetFile; after: ParsedSetFile }> {
  const refuse = (reason: string): Failure => new Failure('unavailable', `${path} was not changed. ${reason}`);
  const read = await readSmallFile(path, SET_LIMITS.fileMegabytes).catch((error: unknown) => {
    throw refuse(messageOf(error));
  });
  const bytes = read ?? new Uint8Array();
  const text = decodeText(bytes);
  const parsed = parseSetFile(text);
  if (parsed.problem) throw refuse(`${parsed.problem.message} Correct that first.`);
  if (text.includes('\ufffd')) throw refuse('It holds a character that is not UTF-8. Save it as UTF-8 first.');
  const edited = edit(text, parsed);
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, encodeLike(bytes, edited));
  } catch (error) {
    throw refuse(`It cannot be written (${(error as NodeJS.ErrnoException).code ?? ''}). Check its permissions.`);
  }
  return { before: parsed, after: parseSetFile(edited) };
}
