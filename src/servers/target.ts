import type { Selection } from '../content/selection';
import { titleOf } from '../content/naming';
import type { ValidatedContent } from '../content/validated-content';
import { oneLine } from '../base/escape';
import type { Failure } from '../base/failure';
import type { ResourceRef } from '../base/resource';
import { describeLookup } from '../tools/lookup-uri';
import type { Registry } from './registry';
import type { Server } from './server';
import type { Bookmark } from './bookmarks';
import type { StoredRef, UriSecrets } from './stored-ref';
import type { Values } from './templates/uri-template';

export interface TemplateValues {
  readonly uriTemplate: string;
  readonly values: Values;
}

/** The resource that an action is about. */
export interface Target {
  readonly server: Server;
  readonly uri: string;
  /** The version that the user has before them. */
  readonly content?: ValidatedContent | undefined;
  readonly item?: number | undefined;
  /** Of the text of `item`, or else of the first. Without one, all of it. */
  readonly selection?: Selection | undefined;
  /** The user, the API or an approved set named this very URI, so it may run if it is a lookup. */
  readonly mayRunLookup: boolean;
  /** A set's own sentence about it, for the model. */
  readonly note?: string | undefined;
  /** The template and values from which the URI was made. */
  readonly templateValues?: TemplateValues | undefined;
}

type Located = Pick<Target, 'server' | 'uri'>;

export function refOf({ server, uri }: Located): ResourceRef {
  return { server: server.key, uri };
}

/** A title is stored and names chips and tabs, so it holds nothing that the server was started with. */
export function titleOfTarget({ server, uri, content }: Target): string {
  const entry = server.lists.catalog.resources.find(uri) ?? content?.origin.entry;
  const lookup = entry ? undefined : describeLookup(server.session.maskUri(uri));
  return server.session.mask(lookup === undefined ? titleOf(uri, entry) : oneLine(lookup, 80));
}

/** Many servers match a template only with all its variables, and say no more than "not found". */
export function skippedValuesHint(
  { templateValues }: Pick<Target, 'templateValues'>,
  { kind }: Failure,
): string | undefined {
  const skipped = [...(templateValues?.values ?? [])].filter(([, value]) => value === undefined);
  if (kind !== 'not-found' || skipped.length === 0) return undefined;
  const names = skipped.map(([name]) => `"${name}"`).join(', ');
  return `You skipped ${names}. Some servers need a value for every variable, also an optional one.`;
}

/** The version in hand, or else a read for which the user waits. */
export async function contentOf(target: Target, signal?: AbortSignal, refresh = false): Promise<ValidatedContent> {
  const { server, uri, mayRunLookup } = target;
  return (
    target.content ?? server.reader.read(uri, { interactive: true, ask: server.ask, refresh, signal, mayRunLookup })
  );
}

export function storedRefOf(uriSecrets: UriSecrets, target: Located): Promise<StoredRef> {
  return uriSecrets.seal(refOf(target), target.server.session.maskUri(target.uri));
}

export async function bookmarkOf(uriSecrets: UriSecrets, target: Target): Promise<Bookmark> {
  const mimeType = target.server.lists.catalog.resources.find(target.uri)?.mimeType;
  return { ref: await storedRefOf(uriSecrets, target), title: titleOfTarget(target), mimeType };
}

export async function targetOfStored(
  { registry, uriSecrets }: { readonly registry: Registry; readonly uriSecrets: UriSecrets },
  ref: StoredRef,
  { mayRunLookup }: Pick<Target, 'mayRunLookup'>,
): Promise<Target> {
  return { server: await registry.byKey(ref.server), uri: (await uriSecrets.open(ref)).uri, mayRunLookup };
}
