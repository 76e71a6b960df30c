import type { ContentItem } from '../content/item';
import { itemLabel, titleOf } from '../content/naming';
import type { ValidatedContent } from '../content/validated-content';
import { oneLine } from '../base/escape';
import { maskUri } from '../secrets/mask';
import { relation } from '../secrets/uri-text';
import type { Heading, ItemView } from './page-messages';
import type { LiveResource } from '../servers/reading/live-resource';

export function headingOf(
  { server: { session, lists }, uri, content }: LiveResource,
  knownTitle: string | undefined,
): Heading {
  const entry = lists.catalog.resources.find(uri) ?? content?.origin.entry;
  return {
    title: entry ? titleOf(uri, entry) : (knownTitle ?? titleOf(uri, undefined)),
    server: oneLine(session.server.name),
    uri: oneLine(maskUri(uri), 4000),
    description: entry?.description && oneLine(entry.description, 1000),
  };
}

export function itemViews({ items, ref }: ValidatedContent): ItemView[] {
  const view = ({ uri, mimeType, size, annotations, changes }: ContentItem, index: number): ItemView => {
    const isChild = relation(uri, ref.uri) !== 'same';
    const label = itemLabel(uri, ref.uri, index);
    return { label, uri: oneLine(maskUri(uri), 4000), isChild, mimeType, size, annotations, changes };
  };
  return items.map(view);
}

/** The host from which an `https://` resource could be fetched, after its server has failed to serve it. */
export function fetchHostOf(uri: string): string | undefined {
  return /^https:\/\//i.test(uri) && URL.canParse(uri) ? new URL(uri).host : undefined;
}
