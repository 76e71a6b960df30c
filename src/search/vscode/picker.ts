import type { App } from '../../app';
import type { ResourceRef } from '../../base/resource';
import { counted } from '../../base/wording';
import type { ResourceRequest } from '../../delivery/request';
import { type Button, button } from '../../editor/quick-input';
import { sampleOf, withRelated } from '../../editor/related';
import type { Target } from '../../servers/target';
import type { ContextSet } from '../../sets/set-library';
import { setUser } from '../../sets/vscode/set-user';
import { linkRolesOf } from '../../tools/toolbox';
import { type Collected, collectedOf, Collection } from '../collection';
import { type Answer, ServerSearch } from '../names/server-search';
import { Box, type Gathering, type Row, type RowActions } from './box';
import { findPassages, type Features } from './find-passages';
import { type FindTarget, type Needs, searchRows } from './search-items';

/** The editor's cost for a keystroke grows with the number of rows that it is given. */
const SHOWN = 30;

interface PickerOptions {
  readonly title: string;
  readonly only?: 'templates';
  readonly gathering?: Gathering;
}

/** A box with a search over the servers' lists. */
async function searchNames<Result>(
  app: Needs,
  { title, only, gathering }: PickerOptions,
  rowsOf: (answer: Answer, box: Box<Result>) => Row[],
): Promise<Result> {
  const search = new ServerSearch(app.registry, { limit: SHOWN, only });
  const source = {
    query: (): string => pick.value,
    search: (): void => search.ask(pick.value),
    answered: () => search.answered,
    onceShown(): void {
      void app.rememberedLists.recall();
      search.listAfresh();
    },
  };
  const box = new Box<Result>(source, gathering);
  const { pick } = box;
  Object.assign(pick, { title, matchOnDescription: true });
  pick.placeholder = `Search by name, URI or description${only ? '' : ', or paste a link'}`;
  search.onDidAnswer((answer) => {
    const { query, total, isListing } = answer;
    const withCount = title + (total === 0 || isListing ? '' : ` (${counted(total, 'entry', 'entries')})`);
    if (pick.busy !== isListing) pick.busy = isListing;
    if (pick.title !== withCount) {
      pick.title = withCount;
      // An older editor shows the status in the title.
      box.setStatus('');
    }
    box.setRows(query, rowsOf(answer, box));
  });
  const next = await box.show();
  search.dispose();
  return next();
}

/** Asks for a resource: a listed one, a filled template, or any URI. */
export function pickResource(app: Needs, options: PickerOptions): Promise<Target> {
  return searchNames<Target>(app, options, (answer, box) =>
    searchRows(answer, app, { box, only: options.only, resource: (find) => ({ accept: () => box.closeFor(find) }) }),
  );
}

/** For what an adapter may name beside the resource. */
function linkButtons(box: Box, uri: string, find: FindTarget): Button[] {
  const related = async (): Promise<Collected[]> =>
    (await withRelated([await find()])).map((each) => collectedOf(each));
  const sample = async (): Promise<Collected[]> => {
    const table = await find();
    return [{ ...collectedOf(table, 'sample rows'), request: { targets: [await sampleOf(table)] } }];
  };
  return linkRolesOf(uri).map((role) =>
    role === 'related'
      ? button('type-hierarchy', 'Collect with Related', () => box.collect(related))
      : button('table', 'Collect Sample Rows', () => box.collect(sample)),
  );
}

/** The main search, which also offers the sets, and collects. */
export async function searchResources(app: App, features: Features): Promise<void> {
  const { previews, actions: uses } = features;
  const collection = new Collection();
  const sets = await app.sets.all();
  await searchNames(app, { title: 'Search MCP Resources', gathering: { uses, collection } }, (answer, box: Box) => {
    const open = (find: FindTarget): void => {
      const show = async (): Promise<void> =>
        previews.open({ ...(await find()), selection: undefined }, { preserveFocus: box.isCollecting });
      if (box.isCollecting) box.stepAway(show);
      else box.closeFor(show);
    };
    const resource = (find: FindTarget, ref?: ResourceRef): RowActions => {
      const pin = button('pin', 'Pin', () => box.stepAway(async () => uses.pin([await find()])));
      const attach = button('attach', 'Attach', () =>
        box.lendFocus(async () => uses.attach({ targets: [await find()] })),
      );
      const buttons = ref
        ? [...linkButtons(box, ref.uri, find), ...(app.bookmarks.isPinned(ref) ? [] : [pin]), attach]
        : [];
      return { ...box.collectable(async () => [collectedOf(await find())], buttons), accept: () => open(find) };
    };
    const ofSet = (set: ContextSet): RowActions => {
      const read = (): Promise<ResourceRequest> => app.setReader.requestFor(set, setUser('Attach'));
      const description = `a set of ${counted(set.items.length, 'item')}`;
      return {
        ...box.collectable(async () => [{ title: set.name, description, request: await read() }], []),
        accept: () => box.leaveFor(async () => uses.attach(await read())),
      };
    };
    // A collected row stands for its resource, if it has only one.
    const ofCollected = ({ request }: Collected): RowActions => {
      const [target, other] = request.targets;
      if (!target || other) return {};
      const find = (): Promise<Target> => Promise.resolve(target);
      return { accept: () => open(find), buttons: linkButtons(box, target.uri, find) };
    };
    if (answer.query === '' && box.isCollecting) return box.collectedRows(ofCollected);
    const askPassages = (): void =>
      box.closeFor(() => findPassages(app, features, { query: answer.query, collection }));
    return searchRows(answer, app, { box, resource, main: { sets, ofSet, askPassages } });
  });
}
