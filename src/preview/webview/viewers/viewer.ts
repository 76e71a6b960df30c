import type { FunctionComponent } from 'preact';
import type { Span } from '../../../base/span';
import type { ItemSource } from '../item-source';

export interface ViewerProps {
  /** Replaced by each update. */
  readonly item: ItemSource;
  readonly label: string;
  /** The first and the last of the lines to show and mark. One-based. */
  readonly line: number | undefined;
  readonly endLine: number | undefined;
  /** The fragment of the link that led here. */
  readonly anchor: string | undefined;
  /** Reports the part of the item's text that is selected. */
  readonly onExcerpt: (excerpt: Span | undefined) => void;
  readonly showSource: () => void;
  /** Gives way to the source. The reason is a sentence. */
  readonly onFailure: (reason: string) => void;
}

export type Viewer = FunctionComponent<ViewerProps>;
