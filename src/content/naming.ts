import { unescape } from 'node:querystring';
import { oneLine, safeFileName } from '../base/escape';
import { maskUri } from '../secrets/mask';
import { labelOf, type ResourceEntry } from '../base/resource';
import { lastSegment, relation, shortName, withoutQuery } from '../secrets/uri-text';
import type { ContentItem } from './item';
import { DOCUMENT_TYPES, textTypeOf, textTypeOfName } from './media-type';

const EXTENSIONS: Readonly<Record<string, string>> = { jpeg: 'jpg', mpeg: 'mp3', 'x-icon': 'ico' };
const HAS_EXTENSION = /\.[a-z\d_+-]*[a-z][a-z\d_+-]*$/i;
/** Git, SSH, the editor and agents run what they find under these names. `git~1` is `.git` on Windows. */
const RUNS_ITS_CONTENT = /^(?:\.(?:git|hg|ssh|vscode|claude|codex|cursor|gemini)|git~1)$/i;

/** What to call a resource on screen. */
export function titleOf(uri: string, entry: ResourceEntry | undefined): string {
  return oneLine(entry ? labelOf(entry) : shortName(uri));
}

/** What to call one of the items that a read of `asked` gave. */
export function itemLabel(uri: string, asked: string, index: number): string {
  return relation(uri, asked) === 'same' ? `Item ${index + 1}` : oneLine(lastSegment(uri));
}

/** The usual extension for a type, if it has one. */
export function extensionOf(mimeType: string): string | undefined {
  const subtype = mimeType.slice(mimeType.indexOf('/') + 1);
  if (Object.hasOwn(EXTENSIONS, subtype)) return EXTENSIONS[subtype];
  const document = [...DOCUMENT_TYPES].find(([, type]) => type === mimeType)?.[0];
  return document ?? textTypeOf(mimeType)?.extensions[0] ?? (/^[a-z\d]{2,4}$/.test(subtype) ? subtype : undefined);
}

/** A file name whose extension is true to the bytes, so that an editor picks the right language or viewer. */
export function fileNameOf(title: string, item: ContentItem): string {
  const name = safeFileName(title);
  if (item.kind === 'text') {
    const named = textTypeOfName(name);
    if (named && named.language === item.language) return name;
    const own = item.mimeType === 'text/plain' ? textTypeOfName(lastSegment(item.uri))?.extensions[0] : undefined;
    return `${name}.${own ?? textTypeOf(item.mimeType)?.extensions[0] ?? 'txt'}`;
  }
  const extension = extensionOf(item.mimeType);
  const usual = name.toLowerCase().replace(/\.jpeg$/, '.jpg');
  return extension === undefined || usual.endsWith(`.${extension}`) ? name : `${name}.${extension}`;
}

/** The resource's own name: the one that looks like a file's, where its URI and its entry differ. */
export function ownNameOf(item: ContentItem, entry: ResourceEntry | undefined): string {
  const segment = lastSegment(item.uri);
  const listed = entry?.name.split('/').at(-1);
  return [segment, listed].find((name) => name && HAS_EXTENSION.test(name.slice(-24))) ?? listed ?? segment;
}

/** The name of a file or folder on disk. It is the same, unless that would be unsafe or some platform refuses it. */
export function nameOnDisk(name: string): string {
  const kept = (/^\.[^.\s]/.test(name) ? '.' : '') + safeFileName(name);
  return RUNS_ITS_CONTENT.test(kept) ? `_${kept.replace(/^\./, '')}` : kept;
}

/** The name to propose where the user can change it. Data gets an extension, but `gradlew` and `Gemfile` are whole names. */
export function proposedNameOf(item: ContentItem, entry: ResourceEntry | undefined): string {
  const own = ownNameOf(item, entry);
  const isWhole = HAS_EXTENSION.test(own.slice(-24)) || (item.kind === 'text' && item.format === 'code');
  return isWhole ? nameOnDisk(own) : fileNameOf(own, item);
}

/** Gives the folders to save a URI in: those of its path that not all of `uris` share. `nameOnDisk` makes them harmless. */
export function savedFolders(uris: readonly string[]): (uri: string) => string[] {
  const foldersOf = (uri: string): string[] => withoutQuery(maskUri(uri)).split('/').slice(0, -1).filter(Boolean);
  let shared = foldersOf(uris[0] ?? '');
  const sharedDepth = (folders: readonly string[]): number => {
    const depth = shared.findIndex((folder, index) => folder !== folders[index]);
    return depth < 0 ? shared.length : depth;
  };
  for (const uri of uris) shared = shared.slice(0, sharedDepth(foldersOf(uri)));
  return (uri) => {
    const folders = foldersOf(uri);
    return folders.slice(sharedDepth(folders)).map((folder) => unescape(folder).replace(/:$/, ''));
  };
}
