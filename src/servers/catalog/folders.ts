import { unescape } from 'node:querystring';
import { getOrMake } from '../../base/groups';
import { eachInSlices, giveWay, mapInSlices } from '../../base/slices';
import { findAddressPasswords } from '../../secrets/address-passwords';
import { maskUri } from '../../secrets/mask';
import { labelOf, type ResourceEntry } from '../../base/resource';
import { type Arrangement, isFor, sortByName, sortEntries, type SortOrder } from './order';

const FLAT_UP_TO = 12;
const MOST_CHILDREN = 1000;
const RANGE_SIZE = 500;
const LONGEST_USER_INFO = 512;

export interface Leaf {
  readonly type: 'leaf';
  readonly entry: ResourceEntry;
  /** The part of the URI that the rows above stand for. */
  readonly parentPrefix: string;
}

export interface Folder {
  readonly type: 'folder';
  /** What every URI in it starts with, up to a slash. */
  readonly prefix: string;
  readonly parentPrefix: string;
  readonly entries: readonly ResourceEntry[];
}

export interface Range {
  readonly type: 'range';
  readonly nodes: readonly Node[];
}

export type Node = Leaf | Folder | Range;

/** A slash in a password starts no folder: half a password would not be masked. */
function pastPassword(uri: string, from: number): number {
  if (!uri.endsWith('://', from) || !uri.includes('@', from)) return from;
  const start = from - '://'.length;
  const [password] = findAddressPasswords(uri.slice(start, start + LONGEST_USER_INFO), true).slice(-1);
  return password ? start + password.end : from;
}

/** Where the folder name that starts at `from` ends, slashes included. Zero where only the last segment is left. */
function folderEnd(uri: string, from: number): number {
  let end = uri.indexOf('/', pastPassword(uri, from)) + 1;
  if (end === 0) return 0;
  while (uri[end] === '/') end++;
  const isPastPath = /[?#]/.test(uri.slice(from, end + 1));
  return end === uri.length || isPastPath ? 0 : end;
}

/** Where the last folder name ends, of those between `from` and `limit`. */
function lastFolderEnd(uri: string, from: number, limit = uri.length): number {
  let last = from;
  for (let end = folderEnd(uri, from); end > 0 && end <= limit; end = folderEnd(uri, end)) last = end;
  return last;
}

async function sharedPrefix(entries: readonly ResourceEntry[], known: string): Promise<string> {
  const first = entries[0]?.uri ?? known;
  let shared = first;
  await eachInSlices(entries, ({ uri }) => {
    if (uri.startsWith(shared)) return;
    let length = known.length;
    while (uri[length] === shared[length]) length++;
    shared = shared.slice(0, length);
  });
  return first.slice(0, lastFolderEnd(first, known.length, shared.length));
}

function between(parentPrefix: string, prefix: string): string {
  return unescape(maskUri(prefix).slice(maskUri(parentPrefix).length)).replace(/(?<![:/])\/+$/, '');
}

export function nodeLabel(node: Node): string {
  if (node.type === 'leaf') return labelOf(node.entry);
  if (node.type === 'folder') return between(node.parentPrefix, node.prefix);
  return `${edgeLabel(node, 0)} … ${edgeLabel(node, -1)}`;
}

function edgeLabel(node: Node | undefined, at: 0 | -1): string {
  if (node?.type === 'range') return edgeLabel(node.nodes.at(at), at);
  return node ? nodeLabel(node) : '';
}

/** The folders of a leaf that have no row of their own, because the list is flat or they hold nothing else. */
export function hiddenFolders({ entry: { uri }, parentPrefix }: Leaf): string {
  const last = lastFolderEnd(uri, parentPrefix.length);
  return between(parentPrefix, uri.slice(0, last)).replace(/^[^/]*:\/+/, '');
}

export function entriesIn(node: Node): readonly ResourceEntry[] {
  if (node.type === 'range') return node.nodes.flatMap(entriesIn);
  return node.type === 'leaf' ? [node.entry] : node.entries;
}

function inRanges(nodes: readonly Node[]): readonly Node[] {
  if (nodes.length <= MOST_CHILDREN) return nodes;
  const count = Math.ceil(nodes.length / RANGE_SIZE);
  const slice = (_: unknown, i: number): Range => ({
    type: 'range',
    nodes: nodes.slice(i * RANGE_SIZE, (i + 1) * RANGE_SIZE),
  });
  return inRanges(Array.from({ length: count }, slice));
}

async function leavesOf(entries: readonly ResourceEntry[], parentPrefix: string, sortBy: SortOrder): Promise<Leaf[]> {
  return mapInSlices(await sortEntries(entries, sortBy), (entry): Leaf => ({ type: 'leaf', entry, parentPrefix }));
}

/** One level only, so that the cost of a large list is paid as it is opened. */
export async function childrenOf(node: Folder | Range, sortBy: SortOrder): Promise<readonly Node[]> {
  if (node.type === 'range') return node.nodes;
  const { entries, prefix } = node;
  const groups = new Map<string, ResourceEntry[]>();
  const groupOf = ({ uri }: ResourceEntry): string => uri.slice(0, folderEnd(uri, prefix.length));
  await eachInSlices(entries, (entry) => {
    const name = groupOf(entry);
    if (name) getOrMake(groups, name, () => []).push(entry);
  });
  const loose: ResourceEntry[] = [];
  await eachInSlices(entries, (entry) => {
    if ((groups.get(groupOf(entry))?.length ?? 1) === 1) loose.push(entry);
  });
  const folders: Folder[] = [];
  for (const [name, inside] of groups) {
    if (inside.length === 1) continue;
    folders.push({ type: 'folder', prefix: await sharedPrefix(inside, name), parentPrefix: prefix, entries: inside });
    await giveWay();
  }
  const sorted =
    sortBy === 'server' ? folders : await sortByName(folders, (folder) => folder.prefix.slice(prefix.length));
  return inRanges([...sorted, ...(await leavesOf(loose, prefix, sortBy))]);
}

/** The rows directly under a server. */
export async function topLevel(
  listed: readonly ResourceEntry[],
  { sortBy, audience }: Arrangement,
): Promise<readonly Node[]> {
  const entries = listed.filter(({ annotations }) => isFor(audience, annotations));
  const prefix = await sharedPrefix(entries, '');
  if (entries.length <= FLAT_UP_TO) return leavesOf(entries, prefix, sortBy);
  return childrenOf({ type: 'folder', prefix, parentPrefix: '', entries }, sortBy);
}
