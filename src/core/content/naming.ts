import { oneLine, safeFileName } from '../model/escape';
import { maskText } from '../secrets/mask';
import { labelOf, type ResourceEntry } from '../model/resource';
import { lastSegment, shortName } from '../model/uri-text';
import type { ContentItem } from './item';
import { textTypeOf, textTypeOfName } from './media-type';

const EXTENSIONS: Readonly<Record<string, string>> = { jpeg: 'jpg', mpeg: 'mp3', 'x-icon': 'ico', gzip: 'gz' };

/** What to call a resource on screen. */
export function titleOf(uri: string, entry: ResourceEntry | undefined): string {
  return oneLine(entry ? maskText(labelOf(entry)) : shortName(uri));
}

/** The usual extension for a type, if it has one. */
export function extensionOf(mimeType: string): string | undefined {
  const subtype = mimeType.slice(mimeType.indexOf('/') + 1);
  if (Object.hasOwn(EXTENSIONS, subtype)) return EXTENSIONS[subtype];
  return textTypeOf(mimeType)?.extensions[0] ?? (/^[a-z\d]{2,4}$/.test(subtype) ? subtype : undefined);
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
  const fits = name
    .toLowerCase()
    .replace(/\.jpeg$/, '.jpg')
    .endsWith(`.${extension ?? ''}`);
  return extension === undefined || fits ? name : `${name}.${extension}`;
}
