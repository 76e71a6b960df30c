import { markdownBlock, markdownCode, markdownText } from '../base/escape';
import { counted, formatNumber } from '../base/wording';
import { type Exchange, type LoggedMessage, outcomeOf } from '../servers/trace/message-log';

/** More would be shown as source. */
const SHOWN_LENGTH = 600_000;
const REQUEST_META = /(?<=^ {4})"_meta": \{\n[^]*?^ {4}\}/m;
const ARROWS = { sent: '→', received: '←' };

function clockTime(time: number): string {
  const date = new Date(time);
  return `${date.toTimeString().slice(0, 8)}.${String(date.getMilliseconds()).padStart(3, '0')}`;
}

function messageBlocks({ direction, time, length, text }: LoggedMessage): string {
  const caption = `${direction === 'sent' ? 'Sent' : 'Received'} at ${clockTime(time)}, ${counted(length, 'character')}`;
  // Ours is the same in every request, and would push the reply out of view.
  const compact = direction === 'sent' ? text.replace(REQUEST_META, (meta) => meta.replace(/\n */g, ' ')) : text;
  return `${caption}\n\n${markdownBlock(compact, 'json')}`;
}

function exchangeBlocks(exchange: Exchange): string {
  const { number, method, subject, first, reply } = exchange;
  const what = `${ARROWS[first.direction]} ${markdownText(method ?? 'unpaired')}`;
  const heading = [`${number}. ${what}`, subject && markdownCode(subject), markdownText(outcomeOf(exchange))];
  const messages = reply ? [first, reply] : [first];
  return [`### ${heading.filter(Boolean).join(' · ')}`, ...messages.map(messageBlocks)].join('\n\n');
}

/** Every word must be in the method, the subject or one of the two messages, in any letter case. */
function matchesFilter({ method, subject, first, reply }: Exchange, filter: string): boolean {
  const text = [method, subject, first.text, reply?.text].join('\n').toLowerCase();
  const words = filter.toLowerCase().split(/\s+/);
  return words.every((word) => text.includes(word));
}

/** The newest first, so that what just happened is in view. */
export function messagesMarkdown(exchanges: readonly Exchange[], filter: string): string {
  const matching = exchanges.filter((exchange) => matchesFilter(exchange, filter)).reverse();
  const shown: string[] = [];
  let length = 0;
  for (const exchange of matching) {
    const blocks = exchangeBlocks(exchange);
    length += blocks.length;
    if (length > SHOWN_LENGTH) break;
    shown.push(blocks);
  }
  const notes: string[] = [];
  if (exchanges.length === 0) notes.push('Nothing yet. Use the server, or restart it to see its handshake.');
  if (filter) {
    notes.push(
      `Filtered by ${markdownCode(filter)}: ${formatNumber(matching.length)} of ${formatNumber(exchanges.length)}.`,
    );
  }
  const rest = matching.length - shown.length;
  const ending = rest > 0 ? [`${counted(rest, 'older exchange')} did not fit. Filter to see them.`] : [];
  return `${[...notes, ...shown, ...ending].join('\n\n')}\n`;
}
