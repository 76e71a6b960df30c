import type { Draft } from '../attach/draft';
import { framed, quoted } from '../attach/envelope';
import type { Catalog } from '../catalog/catalog';
import { maskText, maskUri } from '../secrets/mask';
import { addressOf, type Entry, labelOf } from '../model/resource';

const DESCRIPTION_LENGTH = 300;

/** What an agent may have of a read. With nobody to ask, secrets are redacted and the doubtful is withheld. */
export function forAgent(drafts: readonly Draft[]): { allowed: Draft[]; notes: string[] } {
  const allowed = drafts.filter(({ isForUserOnly, isComplete }) => !isForUserOnly && isComplete);
  const notes = [
    drafts.length === 0 && 'The server answered with no content.',
    drafts.some(({ isForUserOnly }) => isForUserOnly) && 'Content that is meant for the user alone was withheld.',
    drafts.some(({ isComplete }) => !isComplete) && 'Content that could not be scanned for secrets was withheld.',
  ];
  return {
    allowed: allowed.map((draft) => ({ ...draft, shouldRedact: true })),
    notes: notes.filter((note) => note !== false),
  };
}

/** Agents see URIs with their credentials masked, so that is how they ask for them. */
export function unmasked(uri: string, catalog: Catalog): string {
  if (!uri.includes('***') || catalog.resources.find(uri)) return uri;
  return catalog.resources.entries.find((entry) => maskUri(entry.uri) === uri)?.uri ?? uri;
}

export function listForAgent(hits: readonly { server: string; entry: Entry }[]): string {
  const lines = hits.map(({ server, entry }) => {
    const values = {
      server,
      ['uri' in entry ? 'uri' : 'uriTemplate']: maskUri(addressOf(entry)),
      name: maskText(labelOf(entry).slice(0, DESCRIPTION_LENGTH)),
      type: entry.mimeType?.slice(0, DESCRIPTION_LENGTH),
      description: entry.description && maskText(entry.description.slice(0, 2000)).slice(0, DESCRIPTION_LENGTH),
    };
    return Object.entries(values)
      .flatMap(([name, value]) => (value ? [`${name}=${quoted(value)}`] : []))
      .join(' ');
  });
  return framed(`matches=${hits.length}`, lines.join('\n'));
}
