import type { App } from '../../app';
import {
  type CurrentPassage,
  type Passage,
  type PassageSearch,
  requestOfChoice,
  requestOfMatches,
  targetOfPassage,
} from '../passages/passage-search';
import { namesOf, type Where } from '../passages/search-places';
import type { Target } from '../../servers/target';
import type { Scope } from '../scope';
import type { ResourceRequest } from '../../delivery/request';
import type { ResourceViewer } from '../../editor/views';
import { setUser } from '../../sets/vscode/set-user';
import { whileShowingProgress } from '../../editor/progress';
import { Collection } from '../collection';
import { PassagePicker, type PassageUses, type Query } from './passage-picker';
import type { PassageAction } from './passage-rows';
import { pickPlaces, usualPlaces } from './pick-places';

/** More than any budget of chat takes. */
const MOST_ATTACHED = 200;

/** What can be done with a passage. */
interface PassageActions {
  attach(request: ResourceRequest): Promise<void>;
  saveAsSet(request: ResourceRequest): Promise<void>;
  addToSet(targets: readonly Target[]): Promise<void>;
  pin(targets: readonly Target[]): Promise<void>;
}

export interface PassageFinder {
  findIn(scopeOf: () => Promise<Scope>, name: string): Promise<void>;
  /** In the servers and sets that the user last chose. `collection` is what they have collected so far. */
  ask(question: string, collection?: Collection): Promise<void>;
}

/** Find Passages: where it looks, and what can be done with what it finds. */
export function createPassageFinder(
  app: Pick<App, 'passages' | 'places' | 'setReader'>,
  previews: ResourceViewer,
  actions: PassageActions,
): PassageFinder {
  /** The innermost section that holds the line, or the whole resource where it has none. */
  const sectionAt = async (target: Target, line: number): Promise<Target> => {
    const outline =
      target.item === 0
        ? await whileShowingProgress('Reading', (signal) => app.setReader.outlineOf(target, signal))
        : [];
    const section = outline.findLast((each) => each.level > 0 && each.line <= line);
    return {
      server: target.server,
      uri: target.uri,
      selection: section && { type: 'sections', names: [section.name] },
      mayRunLookup: false,
    };
  };
  const act = async (search: PassageSearch, action: PassageAction, found: Passage): Promise<void> => {
    const passage = await whileShowingProgress('Reading', (signal) => search.locate(found, signal));
    const target = targetOfPassage(passage);
    if (action === 'attach') await actions.attach({ targets: [target] });
    else if (action === 'pin') await actions.pin([target]);
    else await actions.addToSet([await sectionAt(target, passage.endLine)]);
  };
  const open = (passage: CurrentPassage, preserveFocus: boolean): Promise<void> => {
    const { item, startLine: line, endLine } = passage;
    return previews.open(
      { ...targetOfPassage(passage), selection: undefined },
      { preserveFocus, reveal: { item, line, endLine } },
    );
  };
  const requestFor = async (search: PassageSearch, query: Query, signal: AbortSignal): Promise<ResourceRequest> =>
    typeof query === 'string'
      ? requestOfChoice(await search.choose(query, MOST_ATTACHED, signal))
      : requestOfMatches(await search.chooseMatches(query, signal));
  const find = (scopeOf: () => Promise<Scope>, name: string, query: Query, collection: Collection): Promise<void> =>
    app.passages.search('user', async (search) => {
      search.reading.add(await scopeOf());
      const uses: PassageUses = {
        collection,
        attach: (request) => actions.attach(request),
        saveAsSet: (request) => actions.saveAsSet(request),
        act: (...args) => act(search, ...args),
        open: (passage) => open(passage, collection.items.length > 0),
        requestFor: (asked) => whileShowingProgress('Reading', (signal) => requestFor(search, asked, signal)),
      };
      const picked = await new PassagePicker(search, query, uses).choose(name);
      switch (picked.type) {
        case 'done':
          return picked.finish();
        case 'again':
          for (const { server } of search.reading.shares) server.lists.expire();
          return find(scopeOf, name, picked.query, collection);
        case 'elsewhere':
          return findIn(await pickPlaces(app), picked.query, collection);
      }
    });
  const findIn = (where: Where, query: Query, collection: Collection): Promise<void> =>
    find(() => app.places.scopeOf(where, setUser('Read')), namesOf(where), query, collection);

  return {
    findIn: (scopeOf, name) => find(scopeOf, name, '', new Collection()),
    ask: async (question, collection = new Collection()) => findIn(await usualPlaces(app), question, collection),
  };
}
