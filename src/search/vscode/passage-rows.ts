import { plainLabel } from '../../base/escape';
import { nameOfLines } from '../../content/selection';
import { maskedStart } from '../../secrets/mask';
import type { Passage } from '../passages/passage-search';
import type { Row } from './box';

const SUMMARY_LENGTH = 240;
const CHARACTERS_BEFORE_MATCH = 40;
/** A heading's parent is left out where the two would push the path out of sight. */
const LONGEST_HEADINGS = 32;

/** A line is masked before its start is cut off, since half a secret is no longer recognised. */
function detailOf({ summary, offset = 0, resource }: Passage): string {
  const masked = maskedStart(summary, offset + SUMMARY_LENGTH, resource.server.session.secrets);
  const lostByMasking = Math.min(summary.length, offset + SUMMARY_LENGTH) - masked.length;
  const start = offset - CHARACTERS_BEFORE_MATCH - Math.max(0, lostByMasking);
  return (start > 0 ? `…${masked.slice(start).toWellFormed()}` : masked).replace(/\s+/g, ' ').trim();
}

export function linesOf({ startLine, endLine }: Passage): string {
  return nameOfLines([{ first: startLine, last: endLine }]);
}

export function passageRow(passage: Passage, path: string): Row {
  const { resource, headings } = passage;
  const { server } = resource;
  const nearest = headings.filter(Boolean).slice(-2);
  const shown = nearest.join('').length > LONGEST_HEADINGS ? nearest.slice(-1) : nearest;
  const heading = server.session.mask(shown.join(' › '));
  return {
    label: plainLabel(heading || path),
    description: plainLabel([heading && path, linesOf(passage), server.name].filter(Boolean).join(' · ')),
    detail: plainLabel(detailOf(passage)),
    alwaysShow: true,
  };
}
