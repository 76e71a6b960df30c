import { titleOf } from '../core/content/naming';
import type { ValidatedContent } from '../core/content/validated-content';
import type { ResourceRef } from '../core/model/resource';
import type { Span } from '../core/model/span';
import type { Server } from '../core/servers/registry';
import type { Bookmark } from '../core/storage/bookmarks';
import type { StoredRef } from '../core/storage/stored-ref';
import { askFor } from './ui/server-question';
import type { TemplateValues } from './ui/fill-template';
import type { Services } from './services';

/** The resource that an action is about. */
export interface Target {
  readonly server: Server;
  readonly uri: string;
  /** The version that the user has before them. */
  readonly content?: ValidatedContent | undefined;
  readonly item?: number;
  /** The chosen parts of that item's text. */
  readonly spans?: readonly Span[];
  /** The template and values from which the URI was made. */
  readonly templateValues?: TemplateValues | undefined;
}

export function refOf({ server, uri }: Target): ResourceRef {
  return { server: server.key, uri };
}

export function titleOfTarget({ server, uri, content }: Target): string {
  return titleOf(uri, server.lists.catalog.resources.find(uri) ?? content?.origin.entry);
}

export async function contentOf(target: Target, signal?: AbortSignal, refresh = false): Promise<ValidatedContent> {
  const { reader, session } = target.server;
  return target.content ?? reader.read(target.uri, { interactive: true, ask: askFor(session.server), refresh, signal });
}

export async function bookmarkOf({ uriSecrets }: Services, target: Target): Promise<Bookmark> {
  const mimeType = target.server.lists.catalog.resources.find(target.uri)?.mimeType;
  return { ref: await uriSecrets.seal(refOf(target)), title: titleOfTarget(target), mimeType };
}

export async function targetOfStored({ registry, uriSecrets }: Services, ref: StoredRef): Promise<Target> {
  return { server: await registry.byKey(ref.server), uri: (await uriSecrets.open(ref)).uri };
}
