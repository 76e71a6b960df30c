import { useRef, useState } from 'preact/hooks';
import type { Reveal } from '../../../base/reveal';
import type { ShownContent } from '../../page-messages';
import { keepPlace, remember, remembered, type ViewName } from '../state';

export interface ViewPosition {
  readonly item: number;
  /** Changes when the user chooses another item, but not when an update moves this one. */
  readonly itemKey: number;
  readonly view: ViewName | 'lines' | undefined;
  /** Where to open, until the user goes elsewhere. */
  readonly reveal: Reveal | undefined;
  readonly chooseItem: (item: number) => void;
  readonly chooseView: (view: ViewName) => void;
}

/** Which item is shown, and how. It lasts for a visit: through updates, and through a rebuild of the page. */
export function usePlace({ items, reveal, visit }: ShownContent): ViewPosition {
  const [opening, setOpening] = useState(() => {
    if (remembered().visit === visit) return undefined;
    keepPlace();
    const view = reveal?.line === undefined ? undefined : 'lines';
    const earlier = remembered().left?.find((place) => place.visit === visit);
    remember({ visit, item: reveal?.item ?? 0, view, sheet: 0, positions: {}, ...earlier });
    return reveal;
  });
  const [itemKey, setItemKey] = useState(0);
  const [, redraw] = useState({});
  const choose: typeof remember = (change) => {
    remember(change);
    setOpening(undefined);
    redraw({});
  };

  // An update may add or remove items before the one that is shown.
  const shownUri = useRef<string | undefined>(undefined);
  let { item } = remembered();
  if (items[item]?.uri !== shownUri.current) {
    const moved = items.findIndex(({ uri }) => uri === shownUri.current);
    item = moved >= 0 ? moved : Math.max(0, Math.min(item, items.length - 1));
    remember({ item });
    shownUri.current = items[item]?.uri;
  }

  return {
    item,
    itemKey,
    reveal: opening,
    view: remembered().view,
    chooseView: (view) => choose({ view }),
    chooseItem(chosen) {
      if (chosen === item) return;
      shownUri.current = items[chosen]?.uri;
      setItemKey(itemKey + 1);
      choose({ item: chosen, sheet: 0, positions: {} });
    },
  };
}
