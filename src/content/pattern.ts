import { messageOf } from '../base/failure';
import type { Pattern } from '../base/jobs';

/** Compiling is quick. Running a user's expression may not be, so only the worker does that. */
export function toRegExp({ source, isRegExp, matchCase }: Pattern): RegExp {
  return new RegExp(isRegExp ? source : source.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), matchCase ? 'gm' : 'gim');
}

export function patternProblem(pattern: Pattern): string | undefined {
  if (pattern.source === '') return 'Type the text to look for.';
  try {
    toRegExp(pattern);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}
