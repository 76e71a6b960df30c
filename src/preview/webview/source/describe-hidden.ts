import { codePointName } from '../../../base/hidden';
import { counted, someOf } from '../../../base/wording';

const NAMES_SHOWN = 4;
/** Tag characters mirror ASCII from here on, which is how they smuggle words. */
const TAG_BASE = 0xe0000;

export function describeHidden(run: string): { label: string; title: string } {
  const characters = Array.from(run);
  const spelled = characters
    .map((character) => (character.codePointAt(0) ?? 0) - TAG_BASE)
    .filter((code) => code >= 0x20 && code < 0x7f);
  return {
    label: someOf(characters.map(codePointName), NAMES_SHOWN),
    title:
      counted(characters.length, 'hidden character') +
      (spelled.length > 0 ? `, spelling "${String.fromCharCode(...spelled)}"` : ''),
  };
}
