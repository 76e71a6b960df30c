import { vscode } from './host';

/** `offset` pixels into a block. A view without blocks is one block. */
export interface Position {
  readonly block: number;
  readonly offset: number;
}

export type ViewName = 'rendered' | 'source' | 'hex';

/** What outlives the page. The editor writes it to disk, so it never holds content, not even a search. */
interface PageState {
  readonly saved?: unknown;
  readonly visit?: string;
  readonly item: number;
  /** Undefined until the user chooses a view. `lines` stands for the best one that can open at a line. */
  readonly view?: ViewName | 'lines';
  readonly sheet?: number;
  readonly wraps: boolean;
  /** The places that were left, for Back and Forward. The newest is last. */
  readonly left?: readonly Place[];
  /** In the current item, by view. */
  readonly positions: Readonly<Partial<Record<string, Position>>>;
}

type Place = Pick<PageState, 'visit' | 'item' | 'view' | 'sheet' | 'positions'>;

const MOST_PLACES = 100;

let state: PageState = { item: 0, wraps: true, positions: {}, ...(vscode.getState() as object) };

export function remembered(): PageState {
  return state;
}

export function remember(change: Partial<PageState>): void {
  state = { ...state, ...change };
  vscode.setState(state);
}

/** Keeps the present place under `visit`. */
export function keepPlace(visit = state.visit): void {
  const { item, view, sheet, positions, left = [] } = state;
  const others = left.filter((place) => place.visit !== visit).slice(1 - MOST_PLACES);
  remember({ left: [...others, { visit, item, view, sheet, positions }] });
}

export function rememberPosition(view: string, position: Position): void {
  remember({ positions: { ...state.positions, [view]: position } });
}
