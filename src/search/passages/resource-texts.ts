import { Failure, isFailure, toFailure } from '../../base/failure';
import type { RunJob } from '../../base/jobs';
import { labelOf } from '../../base/resource';
import { joinedSpans, replacedSpans } from '../../base/span';
import { hashOf } from '../../content/digest';
import { type ContentItem, EMPTY_PAGE, failedVerification, type TextItem } from '../../content/item';
import { syntaxOf } from '../../content/outline/syntax';
import { sectionNamed, sectionNamesIn } from '../../content/selection';
import { textFormOf } from '../../content/text-form';
import type { ValidatedContent } from '../../content/validated-content';
import type { Gatherer } from '../../delivery/gather';
import { withSharedSecrets } from '../../delivery/redaction';
import { maskUri } from '../../secrets/mask';
import type { Searchable } from '../scope';
import type { IndexedText } from './passage-index';

const LONGEST_NAME = 300;
const MEDIA_TYPE = /^(?:image\/(?!svg)|audio\/|video\/(?!mp2t))/i;
const MEDIA_NAME = /\.(?:png|jpe?g|gif|webp|avif|bmp|ico|mp[34]|wav|flac|ogg|mov|webm)$/i;

/** Lock files and bundles repeat common words thousands of times, and would push out what people wrote. */
const GENERATED = { name: /(?:\.lock|[.-]lock\.(?:json|ya?ml)|\bgo\.sum|\.min\.\w+|\.(?:js|css)\.map)$/, weight: 0.25 };

/** Who asks. An agent's questions run over other texts, which hold nothing that an agent may not read. */
export type Asker = 'user' | 'agent';

/** A picture or the like, in which a search can miss nothing. */
export class HasNoText extends Failure {}

export interface ResourceTexts {
  readonly texts: readonly IndexedText[];
  /** Why an item is not among the texts. */
  readonly failures: readonly Failure[];
}

/** Never puts a server's question to the user. What is listed as a picture or the like is not even read. */
export async function readToSearch(
  { server, uri }: Searchable,
  signal: AbortSignal | undefined,
  isUnseen: boolean,
): Promise<ValidatedContent> {
  const listedType = server.lists.catalog.resources.find(uri)?.mimeType;
  if (listedType === undefined ? MEDIA_NAME.test(uri) : MEDIA_TYPE.test(listedType)) {
    throw new HasNoText('invalid-encoding', 'Pictures, sounds and films are not searched.');
  }
  return server.reader.read(uri, { interactive: true, signal, isUnseen, mayRunLookup: false });
}

/** Equal for two reads of which the index would hold the same. */
export async function versionOf({ items, origin }: ValidatedContent): Promise<string> {
  let version = origin.entry ? labelOf(origin.entry) : '';
  for (const item of items) {
    version += [
      await hashOf(item),
      item.mimeType,
      item.kind === 'text' && item.text.length,
      item.changes,
      item.findings.length,
      item.annotations?.audience,
    ].join();
  }
  return version;
}

/** A name is only ranked by, and never shown. So only an agent, which could confirm a guess, goes without its secrets. */
export function nameOf({ server, uri }: Searchable, asker: Asker): string {
  const entry = server.lists.catalog.resources.find(uri);
  const name = `${entry ? labelOf(entry) : ''} ${maskUri(uri).replace(/^[^/]*\/\/|\.\w+$/g, '')}`;
  return (asker === 'agent' ? server.session.mask(name) : name).slice(0, LONGEST_NAME);
}

export function weightOf({ uri }: Searchable): number {
  return GENERATED.name.test(uri) ? GENERATED.weight : 1;
}

async function searchableFormOf(item: ContentItem, runJob: RunJob, signal?: AbortSignal): Promise<TextItem> {
  const mismatch = failedVerification(item);
  if (mismatch) throw new Failure('denied', mismatch.message);
  const form = await textFormOf(item, runJob, signal);
  if (!form) {
    const undecoded = item.findings.find(({ code }) => code === 'invalid-encoding');
    if (undecoded) throw new Failure('invalid-encoding', undecoded.message);
    const message = `It is ${item.mimeType}, which has no text that can be searched.`;
    // An archive or a presentation does hold text.
    if (/zip|tar|cfb|vnd\./.test(item.mimeType)) throw new Failure('invalid-encoding', message);
    throw new HasNoText('invalid-encoding', message);
  }
  if (form.pages?.every(({ start, end }) => form.text.slice(start, end) === EMPTY_PAGE)) {
    throw new Failure('invalid-encoding', 'Its pages hold no text. They may be scans.');
  }
  return form;
}

/** Fails where the resource has no text at all. */
export async function textsOf(
  { selection }: Searchable,
  content: ValidatedContent,
  runJob: RunJob,
  signal?: AbortSignal,
): Promise<ResourceTexts> {
  const texts: IndexedText[] = [];
  const failures: Failure[] = [];
  const sections = sectionNamesIn(selection);
  for (const [item, each] of (sections ? content.items.slice(0, 1) : content.items).entries()) {
    const form = await searchableFormOf(each, runJob, signal).catch(toFailure);
    signal?.throwIfAborted();
    if (isFailure(form)) {
      failures.push(form);
      continue;
    }
    const source = { text: form.text, syntax: syntaxOf(form) };
    const outline = sections ? await runJob('sections', source, signal) : [];
    texts.push({
      ...source,
      item,
      isConverted: form !== each && form.format === 'markdown' && !form.sheets,
      spans: sections && joinedSpans(sections.map((name) => sectionNamed(outline, name))),
    });
  }
  if (failures[0] && texts.length === 0) throw failures[0];
  return { texts, failures };
}

/**
 * Secrets and withheld items are left out before anything is ranked. Were they only taken out of the results, the order
 * of those would still confirm a guess.
 */
export async function textsForAgents(
  { server, uri }: Searchable,
  content: ValidatedContent,
  { texts, failures }: ResourceTexts,
  { gatherer, signal }: { readonly gatherer: Gatherer; readonly signal: AbortSignal },
): Promise<ResourceTexts> {
  const plain = await gatherer.excerptsOf({ server, uri, content, mayRunLookup: false }, { mayAsk: false, signal });
  const excerpts = await withSharedSecrets(plain, server.session.secrets, signal);
  const doubts = new Set(excerpts.flatMap(({ item }) => (item.doubts.includes('user-only') ? [] : item.doubts)));
  if (doubts.has('unscanned')) throw new Failure('timeout', 'The scan for secrets ran out of time.');
  if (doubts.has('unknown-audience'))
    throw new Failure('upstream', 'The list is partial, so it is not known whom this is for.');
  const open = texts.flatMap((source) => {
    const prepared = excerpts[source.item]?.item;
    if (prepared?.form.type !== 'text' || prepared.doubts.length > 0) return [];
    // Of the same length, so that lines and offsets are those of the real text.
    return {
      ...source,
      text: replacedSpans(prepared.text, prepared.secrets, (secret) => secret.replace(/[^\r\n]/g, ' ')),
    };
  });
  return { texts: open, failures };
}
