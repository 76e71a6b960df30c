import { markdownText } from '../base/escape';
import { Failure } from '../base/failure';
import type { RawItem } from '../base/resource';
import type { ToolBlock, ToolResult } from '../base/tool';
import { announcedTextType, textTypeOfName } from '../content/media-type';
import { maskedStart } from '../secrets/mask';
import { lastSegment } from '../secrets/uri-text';
import { readableJson } from './readable-json';
import { dataIn, distinctParts, PARSED_LENGTH } from './structured-content';

const JSON_TYPE = 'application/json';
/**
 * A heading that is no comment of a program, a fence, a table's rule, a link or bold words. Rendering would run together
 * the lines of any other text.
 */
const MARKDOWN =
  /(?<![^])# .+\r?\n\r?\n|^(?:#{2,6} \S|```|\|? ?:?-{3,}:? ?\|)|\[[^[\]\n]{1,200}\]\(\S|\*\*\w[^*\n]{0,200}\*\*/m;
const DIFF = /^(?:diff --git |--- .*\r?\n\+\+\+ )/;
const JUDGED_LENGTH = 20_000;

export function textOf({ blocks }: Pick<ToolResult, 'blocks'>): string {
  return blocks.flatMap(({ text }) => text ?? []).join('\n');
}

export function toolFailure(words: string): Failure {
  const reason = maskedStart(words, 1000).replace(/\s+/g, ' ').trim();
  return new Failure('upstream', `The server says: ${reason || 'the call failed, for no given reason.'}`);
}

function isJson(text: string): boolean {
  return text.length > PARSED_LENGTH ? announcedTextType(text) === JSON_TYPE : dataIn(text) !== undefined;
}

type Kind = 'prose' | 'json' | 'whole';

function kindOf({ link, text, uri }: ToolBlock): Kind {
  if (link) return 'prose';
  if (text === undefined || uri !== undefined) return 'whole';
  return isJson(text) ? 'json' : 'prose';
}

function linkLine({ uri, name = uri, description }: NonNullable<ToolBlock['link']>): string {
  const address = uri.replace(/[\\<>&]/g, '\\$&').replace(/[\r\n]/g, encodeURIComponent);
  return `- [${markdownText(name)}](<${address}>)${description ? `: ${markdownText(description)}` : ''}`;
}

function proseOf(blocks: readonly ToolBlock[]): RawItem {
  const text = blocks.map(({ link, text }) => (link ? linkLine(link) : text)).join('\n\n');
  if (blocks.some(({ link }) => link)) return { text, mimeType: 'text/markdown' };
  const start = text.slice(0, JUDGED_LENGTH);
  if (DIFF.test(start)) return { text, mimeType: 'text/x-diff' };
  const stated = blocks.length === 1 ? blocks[0]?.mimeType : undefined;
  const guessed = MARKDOWN.test(start) ? 'text/markdown' : 'text/plain';
  return { text, mimeType: stated ?? announcedTextType(text) ?? guessed };
}

/** Servers in Python give each member of a list a block of its own. */
function jsonOf(blocks: readonly ToolBlock[]): RawItem {
  const members = blocks.map(({ text }) => text).join(',\n');
  return { text: blocks.length > 1 ? `[\n${members}\n]` : members, mimeType: JSON_TYPE };
}

/** An embedded resource is a part of the result, and keeps its own URI as the fragment. */
function wholeOf(block: ToolBlock, lookup: string): RawItem {
  if (block.uri === undefined) return block;
  const mimeType = block.mimeType ?? textTypeOfName(lastSegment(block.uri))?.mimeType;
  return { ...block, mimeType, uri: `${lookup}#${block.uri}` };
}

/** Words around one file or one piece of data only announce it. Among several, they may be captions and stay in place. */
function withDataFirst<Block extends { readonly kind: Kind }>(blocks: readonly Block[]): readonly Block[] {
  const data = blocks.filter(({ kind }) => kind !== 'prose');
  return data.length === 1 ? [...data, ...blocks.filter(({ kind }) => kind === 'prose')] : blocks;
}

/** Neighbouring texts of one kind, for one audience, read as one. */
function joinedItems(blocks: readonly ToolBlock[], lookup: string): RawItem[] {
  const runs: { kind: Kind; first: ToolBlock; blocks: ToolBlock[] }[] = [];
  const audienceOf = ({ annotations }: ToolBlock): string | undefined => annotations?.audience?.join();
  for (const { block, kind } of withDataFirst(blocks.map((block) => ({ block, kind: kindOf(block) })))) {
    const run = runs.at(-1);
    if (kind !== 'whole' && kind === run?.kind && audienceOf(block) === audienceOf(run.first)) run.blocks.push(block);
    else runs.push({ kind, first: block, blocks: [block] });
  }
  return runs.map(({ kind, first, blocks: run }) => {
    if (kind === 'whole') return wholeOf(first, lookup);
    return { ...(kind === 'json' ? jsonOf(run) : proseOf(run)), annotations: first.annotations };
  });
}

/** A result as the items of a read of `lookup`. */
export function itemsOf(result: ToolResult, lookup: string): RawItem[] {
  const { blocks, data } = distinctParts(result);
  if (result.isError) throw toolFailure(textOf(result) || (data?.text ?? ''));
  const items = joinedItems(blocks, lookup);
  // The longer part is the answer, and the other a summary or an aside.
  if (data) items.splice(textOf({ blocks }).length > (data.text?.length ?? 0) ? items.length : 0, 0, data);
  let room = PARSED_LENGTH;
  return items.map((item) => {
    const { text = '', mimeType, uri } = item;
    // An embedded resource is a file, which stays as it is.
    if (mimeType !== JSON_TYPE || uri !== undefined || text.length > room || !isJson(text)) return item;
    room -= text.length;
    return { ...item, readable: readableJson(text) };
  });
}
