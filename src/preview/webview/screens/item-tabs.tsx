import type { JSX } from 'preact';
import { revealHidden } from '../../../base/hidden';
import type { ItemView, Status } from '../../page-messages';
import { Icon } from '../controls/codicon';
import { consume } from '../hooks';

export interface ChooserProps {
  readonly items: readonly ItemView[];
  readonly status: Status;
  readonly chosen: number;
  readonly onChoose: (item: number) => void;
}

/** Shows that an item has findings before it is chosen. */
export function FindingMark({ status, item }: { status: Status; item: number }): JSX.Element | null {
  return status.items[item]?.findings.length ? (
    <span role="img" aria-label="has findings" title="Has findings">
      <Icon name="warning" />
    </span>
  ) : null;
}

export function ItemTabs({ items, status, chosen, onChoose }: ChooserProps): JSX.Element {
  function onKeyDown(event: KeyboardEvent): void {
    const target = { ArrowLeft: chosen - 1, ArrowRight: chosen + 1, Home: 0, End: -1 }[event.key];
    if (target === undefined) return;
    consume(event);
    const index = (target + items.length) % items.length;
    onChoose(index);
    document.getElementById(`item-${index}`)?.focus();
  }
  return (
    <div class="tabs" role="tablist" aria-label="Items" onKeyDown={onKeyDown}>
      {items.map(({ label, uri }, index) => (
        <button
          id={`item-${index}`}
          role="tab"
          title={revealHidden(uri)}
          aria-selected={index === chosen}
          aria-controls="viewer"
          tabIndex={index === chosen ? 0 : -1}
          onClick={() => onChoose(index)}
        >
          <span class="label">{revealHidden(label)}</span>
          <FindingMark status={status} item={index} />
        </button>
      ))}
    </div>
  );
}
