// The previews, as the features below them use them. `preview/vscode` implements these.
import type { Disposable } from '../base/emitter';
import type { RawItem } from '../base/resource';
import type { Reveal } from '../base/reveal';
import type { Server } from '../servers/server';
import type { Target } from '../servers/target';

export interface Presentation {
  readonly title?: string;
  readonly reveal?: Reveal | undefined;
}

export interface ResourceViewer {
  open(target: Target, options?: Presentation & { readonly preserveFocus?: boolean }): Promise<void>;
}

/** Text that the extension has put together: a snapshot, a difference or a report. */
export interface GeneratedText {
  readonly title: string;
  readonly server: string;
  readonly description: string;
  readonly items: readonly RawItem[];
  readonly madeAt?: number;
  /** It closes when the cache of one of these is discarded. */
  readonly sources?: readonly Server[];
  /** By label. */
  readonly buttons?: Readonly<Record<string, () => unknown>> | undefined;
  /** By address. Any other link in the text leads nowhere. */
  readonly links?: ReadonlyMap<string, () => unknown>;
}

/** One tab of generated text. */
export interface TextTab {
  /** From its top, and in front. */
  show(text: GeneratedText): Promise<void>;
  /** In place: the tab stays where it is, and keeps its scroll position. */
  update(text: GeneratedText): Promise<void>;
  setBusy(isBusy: boolean): void;
}

/** Shows generated text where chat cannot see it. */
export interface TextViewer {
  /** In the one tab that is reused for text which does not change. */
  show(text: GeneratedText): Promise<void>;
  /** The tab with this key. `whileOpen` is called for a new one, and what it gives ends with the tab. */
  open(key: string, whileOpen?: (tab: TextTab) => Disposable[]): TextTab;
}
