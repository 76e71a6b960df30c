import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { revealHidden } from '../../../base/hidden';
import { counted, formatBytes } from '../../../base/wording';
import type { ItemView, Status } from '../../page-messages';
import type { Body } from '../../requests';
import { Icon } from '../controls/codicon';
import { consume } from '../hooks';
import { act } from '../host';

interface ChooserProps {
  readonly items: readonly ItemView[];
  readonly status: Status;
  readonly chosen: number;
  readonly onChoose: (item: number) => void;
}

/** Shows that an item has findings before it is chosen. */
function FindingMark({ status, item }: { status: Status; item: number }): JSX.Element | null {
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

const ROW_HEIGHT = 22;
const STEPS: Partial<Record<string, number>> = {
  ArrowUp: -1,
  ArrowDown: 1,
  PageUp: -10,
  PageDown: 10,
  Home: -Infinity,
  End: Infinity,
};

const isFolder = (body: Body | undefined): boolean => body?.kind === 'text' && body.format === 'directory';

/** The items of a directory read, or of any read with many. Only the rows in view exist. */
export function ItemList({
  items,
  bodies,
  status,
  chosen,
  onChoose,
}: ChooserProps & { bodies: readonly Body[] }): JSX.Element {
  const [filter, setFilter] = useState('');
  const [firstRow, setFirstRow] = useState(0);
  const list = useRef<HTMLDivElement>(null);
  const rows = useMemo(() => {
    const wanted = filter.toLowerCase();
    return [...items.entries()].filter(([, { label, uri }]) => `${label} ${uri}`.toLowerCase().includes(wanted));
  }, [items, filter]);
  const chosenRow = rows.findIndex(([index]) => index === chosen);
  const inView = rows.slice(firstRow, firstRow + Math.ceil(screen.height / ROW_HEIGHT));
  const open = (index: number): void => {
    if (items[index]?.isChild) act('openItem', index);
  };

  useLayoutEffect(() => {
    if (!list.current) return;
    const { scrollTop, clientHeight } = list.current;
    const top = chosenRow * ROW_HEIGHT;
    list.current.scrollTop = Math.min(top, Math.max(scrollTop, top + ROW_HEIGHT - clientHeight));
  }, [chosenRow]);

  function onKeyDown(event: KeyboardEvent): void {
    const step = STEPS[event.key];
    if (event.target !== list.current && (event.key === 'Home' || event.key === 'End')) return;
    if (step === undefined && event.key !== 'Enter') return;
    consume(event);
    const [index] = rows[Math.max(0, Math.min(rows.length - 1, chosenRow + (step ?? 0)))] ?? [];
    if (index === undefined) return;
    if (step === undefined && index === chosen) open(index);
    else onChoose(index);
  }

  return (
    <nav class="item-list" aria-label="Items" onKeyDown={onKeyDown}>
      <input
        aria-label="Filter items"
        placeholder={`Filter ${counted(items.length, 'item')}`}
        value={filter}
        onInput={({ currentTarget }) => setFilter(currentTarget.value)}
      />
      {rows.length === 0 && <p role="status">No item matches.</p>}
      <div
        ref={list}
        role="listbox"
        aria-label="Items"
        aria-activedescendant={inView.some(([index]) => index === chosen) ? `item-${chosen}` : undefined}
        tabIndex={0}
        hidden={rows.length === 0}
        onScroll={({ currentTarget }) => setFirstRow(Math.floor(currentTarget.scrollTop / ROW_HEIGHT))}
      >
        <div
          style={{
            height: `${rows.length * ROW_HEIGHT}px`,
            paddingTop: `${Math.min(firstRow, rows.length) * ROW_HEIGHT}px`,
          }}
        >
          {inView.map(([index, { label, uri, size }], row) => (
            <div
              key={index}
              id={`item-${index}`}
              role="option"
              title={revealHidden(uri)}
              aria-selected={index === chosen}
              aria-posinset={firstRow + row + 1}
              aria-setsize={rows.length}
              onClick={() => onChoose(index)}
              onDblClick={() => open(index)}
            >
              <Icon name={isFolder(bodies[index]) ? 'folder' : 'file'} />
              <span class="label">{revealHidden(label)}</span>
              <FindingMark status={status} item={index} />
              {!isFolder(bodies[index]) && <span class="size">{formatBytes(size)}</span>}
            </div>
          ))}
        </div>
      </div>
    </nav>
  );
}
