import { ageOf } from '../../servers/catalog/list-record';
import { titleOf } from '../../content/naming';
import { maskUri } from '../../secrets/mask';
import { addressOf, type ListEntry, labelOf, type ResourceRef } from '../../base/resource';
import { startsLikeUri } from '../../secrets/uri-text';
import { counted } from '../../base/wording';
import { fold } from '../names/fold';
import type { Answer } from '../names/server-search';
import { causeOf } from '../../servers/failure-summary';
import type { Server } from '../../servers/server';
import type { Bookmark } from '../../servers/bookmarks';
import { isSameStoredRef } from '../../servers/stored-ref';
import type { ContextSet } from '../../sets/set-library';
import type { App } from '../../app';
import { isLookup } from '../../tools/lookup-uri';
import { couldProduce } from '../../servers/templates/uri-template';
import { fillTemplate } from '../../editor/fill-template';
import { pickServer } from '../../editor/pick-server';
import { linkTargets } from '../../servers/link-targets';
import { refOf, type Target, targetOfStored } from '../../servers/target';
import { withRemedy } from '../../editor/remedy';
import { type Box, type Row, type RowActions, rowOf, under } from './box';

/** So many rows are in sight in a small window, with a few to spare. */
const ROWS_BEFORE_CONNECT = 8;

export type Needs = Pick<App, 'registry' | 'bookmarks' | 'uriSecrets' | 'rememberedLists'>;

/** Makes the resource that a row stands for, which may take a question. */
export type FindTarget = () => Promise<Target>;

/** What the rows do. */
interface Offers {
  readonly box: Pick<Box, 'stepAway'>;
  readonly only?: 'templates' | undefined;
  /** Without `ref`, the server is not chosen yet. */
  resource(find: FindTarget, ref?: ResourceRef): RowActions;
  /** What only the main search has. */
  readonly main?: {
    readonly sets: readonly ContextSet[];
    ofSet(set: ContextSet): RowActions;
    readonly askPassages: () => void;
  };
}

function nameOf(entry: ListEntry): string {
  return 'uri' in entry ? titleOf(entry.uri, entry) : labelOf(entry);
}

/** In any letter case. A file's extension and a table's schema may be left out. */
function isExactName(name: string, query: string): boolean {
  const [own, typed] = [fold(name), fold(query.trim())];
  return typed !== '' && (own === typed || own.startsWith(`${typed}.`) || own.endsWith(`.${typed}`));
}

function entryRow({ server, entry }: Answer['hits'][number], app: Needs, offers: Offers): Row {
  const { remembered } = server.lists.catalog;
  const address = !('uri' in entry) && isLookup(entry.uriTemplate) ? 'lookup' : maskUri(addressOf(entry));
  const description = [server.name, remembered && ageOf(remembered), address].filter(Boolean).join(' · ');
  const find: FindTarget = async () =>
    'uri' in entry
      ? { server, uri: entry.uri, mayRunLookup: false }
      : fillTemplate(server, { uriTemplate: entry.uriTemplate, values: new Map() }, app.bookmarks);
  const actions = offers.resource(find, { server: server.key, uri: addressOf(entry) });
  return rowOf('uri' in entry ? 'file' : 'symbol-variable', nameOf(entry), description, actions);
}

/** A row for each way to read a link or an issue's key, so that the user chooses where there are several. */
function linkRows({ query, servers }: Answer, offers: Offers): Row[] {
  return linkTargets(query, servers).map(({ target, title }) => {
    const description = `${target.server.name} · ${maskUri(isLookup(target.uri) ? query.trim() : target.uri)}`;
    const actions = offers.resource(() => Promise.resolve(target), refOf(target));
    return rowOf('link', title, description, actions);
  });
}

/** The servers with a template that could make the URI are offered first. */
async function targetOfUri({ registry }: Needs, uri: string): Promise<Target> {
  const fits = ({ lists }: Server): number =>
    Number(lists.catalog.shown.templates.some(({ uriTemplate }) => couldProduce(uriTemplate, uri)));
  const servers = (await registry.all())
    .filter(({ session }) => !session.server.unusable)
    .sort((a, b) => fits(b) - fits(a));
  const [only] = servers;
  const server = only && servers.length === 1 ? only : await pickServer(servers, 'Read the URI from');
  return { server, uri, mayRunLookup: true };
}

/** One row for each server that failed, with the cause, and one for all the others. */
function connectRows(unstarted: readonly Server[], { box }: Offers): Row[] {
  const starting = (servers: readonly Server[]): RowActions => ({
    accept: () => box.stepAway(() => Promise.allSettled(servers.map(({ session }) => session.start()))),
  });
  const failed = unstarted.flatMap((server) => {
    const { failure } = server;
    if (!failure) return [];
    const cause = causeOf(server.session.mask(withRemedy(failure)));
    return rowOf('error', `Retry ${server.name}`, cause, starting([server]));
  });
  const servers = unstarted.filter((server) => !server.failure);
  if (servers.length === 0) return failed;
  const purpose = servers.every(({ lists }) => lists.catalog.remembered) ? 'for what is listed now' : 'to search';
  const label = `Connect ${counted(servers.length, 'server')} ${purpose}`;
  return [rowOf('plug', label, servers.map(({ name }) => name).join(', '), starting(servers)), ...failed];
}

function holdsEveryWord(text: string, query: string): boolean {
  const folded = fold(text);
  return fold(query)
    .split(/\s+/)
    .every((word) => folded.includes(word));
}

interface ResourceRows {
  readonly named: Row[];
  readonly others: Row[];
  readonly hasBookmark: boolean;
}

/** What has the very name or URI that is typed; and the pins, the recents and the rest that hold it. None appears twice. */
function resourceRows({ query, hits }: Answer, app: Needs, offers: Offers): ResourceRows {
  const { registry, bookmarks } = app;
  const fits = ({ title, ref }: Bookmark): boolean => holdsEveryWord(`${title} ${maskUri(ref.uri)}`, query);
  const named = [
    ...new Set([
      ...hits.filter(({ entry }) => addressOf(entry) === query.trim()),
      ...hits.filter(({ entry }) => isExactName(nameOf(entry), query)),
    ]),
  ];
  const isAmong = (found: Answer['hits'], { ref }: Bookmark): boolean =>
    found.some(({ server, entry }) => server.key === ref.server && addressOf(entry) === ref.uri);
  const isShown = (bookmark: Bookmark): boolean => fits(bookmark) && !isAmong(named, bookmark);
  const pins = bookmarks.pins.items.filter(isShown);
  const recents = bookmarks.recents.items.filter(
    (recent) => isShown(recent) && !bookmarks.pins.items.some((pin) => isSameStoredRef(pin.ref, recent.ref)),
  );
  const rowsOfList = (list: readonly Bookmark[], icon: string): Row[] =>
    list.flatMap(({ ref, title }) => {
      const server = registry.get(ref.server);
      const actions = offers.resource(() => targetOfStored(app, ref, { mayRunLookup: true }), ref);
      return server ? rowOf(icon, title, `${server.session.server.name} · ${maskUri(ref.uri)}`, actions) : [];
    });
  const marked = [...pins, ...recents];
  const rest = hits
    .filter((hit) => !named.includes(hit) && !marked.some((bookmark) => isAmong([hit], bookmark)))
    .map((hit) => entryRow(hit, app, offers));
  const own = [
    ...under('pinned', rowsOfList(pins, 'pinned')),
    ...under('recently opened', rowsOfList(recents, 'history')),
  ];
  return {
    named: named.map((hit) => entryRow(hit, app, offers)),
    others: [...own, ...(marked.length > 0 ? under('listed', rest) : rest)],
    hasBookmark: own.length > 0,
  };
}

/** Those whose name or description holds every word: the ones with that very name, or else the others. */
function setRows({ main }: Offers, query: string, { isNamed }: { isNamed: boolean }): Row[] {
  return (main?.sets ?? []).flatMap((set) => {
    const { name, description = '', items } = set;
    const fits = holdsEveryWord(`${name} ${description}`, query) && isNamed === (fold(name) === fold(query.trim()));
    const about = [`attach this set of ${counted(items.length, 'item')}`, description].filter(Boolean).join(' · ');
    return main && fits ? rowOf('layers', name, about, main.ofSet(set)) : [];
  });
}

/** The offers stand where they are in sight, however many rows there are. */
function withOffers(rows: readonly Row[], offered: readonly Row[]): Row[] {
  const later = rows.slice(ROWS_BEFORE_CONNECT);
  if (offered.length === 0 || later.length === 0) return [...rows, ...offered];
  return [
    ...rows.slice(0, ROWS_BEFORE_CONNECT),
    ...under('', offered),
    ...(later[0]?.accept ? under('more', later) : later),
  ];
}

export function searchRows(answer: Answer, app: Needs, offers: Offers): Row[] {
  const { query, hits, total, isListing } = answer;
  const connects = connectRows(answer.unstarted, offers);
  if (offers.only) {
    const templates = hits.map((hit) => entryRow(hit, app, offers));
    return withOffers(templates, connects);
  }
  const { named, others, hasBookmark } = resourceRows(answer, app, offers);
  const links = linkRows(answer, offers);
  const hasExactHit = answer.hasExactHit || links.length > 0 || hasBookmark;
  const rows = [
    ...setRows(offers, query, { isNamed: true }),
    ...named,
    ...links,
    ...setRows(offers, query, { isNamed: false }),
    ...others,
  ];
  const typed = query.trim();
  if (startsLikeUri(typed)) {
    const actions = offers.resource(() => targetOfUri(app, typed));
    const uriRow = rowOf('link', 'Use this URI…', 'on a server of your choice, listed or not', actions);
    // Enter on a URI that no server lists must not open one that only resembles it.
    return withOffers(hasExactHit ? [...rows, uriRow] : [uriRow, ...rows], connects);
  }
  if (!offers.main || hasExactHit || isListing || typed === '') return withOffers(rows, connects);
  const about = 'no name holds these words: look in the contents';
  const passages = rowOf('question', 'Find Passages', about, { accept: offers.main.askPassages });
  // While no name of a server's is known, that none holds the words says little.
  const fileCount = app.registry.workspace?.lists.catalog.resources.entries.length ?? 0;
  return withOffers(rows, total > fileCount ? [passages, ...connects] : [...connects, passages]);
}
