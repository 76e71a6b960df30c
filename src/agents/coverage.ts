// An agent believes "nothing matches". So it is told first what was not searched, why, and whether asking again helps.
import type { Failure } from '../base/failure';
import { groupedBy } from '../base/groups';
import type { ListEntry, ResourceEntry } from '../base/resource';
import { counted, formatAge, someOf } from '../base/wording';
import { quoted } from '../delivery/envelope';
import { HasNoText } from '../search/passages/resource-texts';
import { mayPass, oldestReadOf, type ScopeReading, type Share } from '../search/passages/scope-reading';
import type { NotSearched } from '../search/scope';
import { unsetVariablesNote } from '../servers/access';
import { isLookup } from '../tools/lookup-uri';
import { type Explain, failureText } from './failure-text';
import type { Opening } from './openings';

const LONGEST = { title: 90, message: 400 };
const GOES_ON = 'Ask again in a moment.';

/** An opening, by the name that agents have for its server. */
export interface Listed {
  readonly name: string;
  readonly opening: Opening;
  readonly resources: readonly ResourceEntry[];
  readonly templates: readonly ListEntry[];
  /** The server has not given its present list in time. */
  readonly isListing: boolean;
  /** Why there is no list. */
  readonly failure?: Failure;
}

export interface Coverage {
  /** A line for each reason for which the present text of something was not searched. */
  readonly gaps: readonly string[];
  readonly searchedCount: number;
  /** When the oldest text was read that may have changed since. */
  readonly keptSince: number | undefined;
  /** Pictures and the like. */
  readonly withoutTextCount: number;
}

function ageOf(readAt: number): string {
  const seconds = Math.ceil((Date.now() - readAt) / 1000);
  return seconds < 120 ? `${seconds} s ago` : formatAge(readAt);
}

function causeOf(failure: Failure, explain: Explain | undefined): string {
  const mayHelp = failure.kind === 'timeout' || (mayPass(failure) && !failure.needs);
  return `${failureText(failure, explain, LONGEST.message)} Asking again ${mayHelp ? 'may' : 'will not'} help.`;
}

function gapsInList({ name, opening, resources, isListing, failure }: Listed, explain: Explain | undefined): string[] {
  const { session, lists } = opening.server;
  const server = quoted(name, LONGEST.title);
  const unset = unsetVariablesNote(session.server);
  const gaps = unset ? [`A server may lack content: ${quoted(unset, LONGEST.message)}`] : [];
  const [cut] = lists.catalog.resources.isComplete ? [] : lists.catalog.resources.findings;
  if (failure) gaps.push(`All of ${server}, which could not be listed. ${causeOf(failure, explain)}`);
  else if (isListing) {
    const what = resources.length > 0 ? `What ${server} has not listed yet` : `All of ${server}`;
    gaps.push(`${what}: it is still ${session.connection ? 'listing' : 'starting'}. ${GOES_ON}`);
  } else if (cut) gaps.push(`The rest of ${server}: ${quoted(cut.message, LONGEST.message)}`);
  const lookups = resources.filter(({ uri }) => isLookup(uri)).length;
  if (lookups > 0) gaps.push(`${counted(lookups, 'lookup')} of ${server}, which a search does not run. Read them.`);
  return gaps;
}

/** Those with one cause share a line. */
function gapsOfFailures(failed: readonly NotSearched[], where: string, explain: Explain | undefined): string[] {
  return [...groupedBy(failed, ({ failure }) => failure.message).values()].map((group) => {
    const named = someOf(group.map((each, at) => (at < 3 ? quoted(each.title, LONGEST.title) : '')));
    return `${named}${where}. ${causeOf(group[0].failure, explain)}`;
  });
}

function gapsInShare(reading: ScopeReading, share: Share, name: string, explain: Explain | undefined): string[] {
  const server = quoted(name, LONGEST.title);
  const gaps: string[] = [];
  const unread = reading.unreadOf(share);
  if (unread > 0) {
    const reason = share.failure ? causeOf(share.failure, explain) : `Still being read. ${GOES_ON}`;
    const { length } = share.resources;
    gaps.push(`${unread < length ? `${unread} of ` : ''}${counted(length, 'resource')} of ${server}. ${reason}`);
  }
  const kept = reading.keptOf([...share.pending]);
  if (kept.length > 0) {
    const what = `Any change in ${counted(kept.length, 'resource')} of ${server}`;
    gaps.push(`${what}, last read ${ageOf(oldestReadOf(kept))}. Being read again. ${GOES_ON}`);
  }
  const failed = reading.failedOf(share).filter(({ failure }) => !(failure instanceof HasNoText));
  return [...gaps, ...gapsOfFailures(failed, ` of ${server}`, explain)];
}

/** `leftOut` is what had good passages that could not be given. */
export function coverageOf(
  lists: readonly Listed[],
  reading: ScopeReading,
  leftOut: readonly NotSearched[],
  explain: Explain | undefined,
): Coverage {
  const gaps = lists.flatMap((listed) => {
    const share = reading.shares.find(({ server }) => server === listed.opening.server);
    return [...gapsInList(listed, explain), ...(share ? gapsInShare(reading, share, listed.name, explain) : [])];
  });
  const failed = reading.shares.flatMap((share) => reading.failedOf(share));
  const isNew = ({ failure }: NotSearched): boolean => !failed.some((each) => each.failure === failure);
  return {
    gaps: [...gapsOfFailures(leftOut.filter(isNew), '', explain), ...gaps],
    keptSince: reading.keptSince,
    searchedCount: reading.searched.length,
    withoutTextCount: failed.filter(({ failure }) => failure instanceof HasNoText).length,
  };
}

/** Empty where all was searched. It has the first reasons that fit in `bytes`, and a count of the rest. */
export function gapsText({ gaps }: Coverage, bytes: number): string {
  if (gaps.length === 0) return '';
  let left = bytes;
  const lines = gaps.map((gap) => `- ${gap}`).filter((line) => (left -= Buffer.byteLength(line) + 1) >= 0);
  const rest = gaps.length - lines.length;
  return ['Not searched:', ...lines, ...(rest > 0 ? [`- More, for ${counted(rest, 'other reason')}.`] : [])].join('\n');
}

/** What to say after passages. */
export function ageText({ keptSince }: Coverage): string {
  return keptSince === undefined ? '' : `Other text was searched as it was read up to ${ageOf(keptSince)}.`;
}

/** What to say where nothing was found. */
export function nothingText(
  { gaps, searchedCount, keptSince, withoutTextCount }: Coverage,
  lists: readonly Listed[],
): string {
  const names = lists.map(({ name }) => quoted(name, 40));
  const withoutText =
    withoutTextCount > 0 ? ` Pictures and the like have no text to search (${withoutTextCount}).` : '';
  if (gaps.length === 0 && keptSince === undefined)
    return `Nothing matches on ${someOf(names, 5) || 'any server'}.${withoutText} Try other words, or none.`;
  if (searchedCount === 0) return 'No text could be searched, so it is not known whether there is an answer.';
  return `The ${counted(searchedCount, 'resource')} that could be searched gave no passage. The answer may be in what was not searched.`;
}
