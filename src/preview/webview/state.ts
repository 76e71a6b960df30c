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
  /** In the current item, by view. */
  readonly positions: Readonly<Partial<Record<string, Position>>>;
}

let state: PageState = { item: 0, wraps: true, positions: {}, ...(vscode.getState() as object) };

export function remembered(): PageState {
  return state;
}

export function remember(change: Partial<PageState>): void {
  state = { ...state, ...change };
  vscode.setState(state);
}

export function rememberPosition(view: string, position: Position): void {
  remember({ positions: { ...state.positions, [view]: position } });
}
