import type { JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { revealHidden } from '../../../base/hidden';
import { counted, formatBytes } from '../../../base/wording';
import type { ShownContent } from '../../page-messages';
import type { Body } from '../../requests';
import { Icon } from '../controls/elements';
import { consume } from '../hooks';
import { act } from '../host';

interface Props {
  readonly screen: ShownContent;
  readonly bodies: readonly Body[];
  readonly chosen: number;
  readonly onChoose: (item: number) => void;
}

/** Up to this many parts of one resource stand in a row above the content, with no filter. */
const FEW = 6;
const ROW_HEIGHT = 22;
const STEPS: Partial<Record<string, number>> = {
  ArrowUp: -1,
  ArrowDown: 1,
  ArrowLeft: -1,
  ArrowRight: 1,
  PageUp: -10,
  PageDown: 10,
  Home: -Infinity,
  End: Infinity,
};

const isFolder = (body: Body | undefined): boolean => body?.kind === 'text' && body.format === 'directory';

/** The items of a read that has several. Only the rows in view exist. */
export function ItemList({ screen: { items, status }, bodies, chosen, onChoose }: Props): JSX.Element {
  const isRow = items.length <= FEW && !items.some(({ isChild }) => isChild);
  const [filter, setFilter] = useState('');
  const [firstRow, setFirstRow] = useState(0);
  const list = useRef<HTMLDivElement>(null);
  const rows = useMemo(() => {
    const wanted = isRow ? '' : filter.toLowerCase();
    return [...items.entries()].filter(([, { label, uri }]) => `${label} ${uri}`.toLowerCase().includes(wanted));
  }, [items, filter]);
  const chosenRow = rows.findIndex(([index]) => index === chosen);
  const inView = rows.slice(firstRow, firstRow + Math.ceil(window.screen.height / ROW_HEIGHT));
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
    if (event.target !== list.current && /^(?:Home|End|ArrowLeft|ArrowRight)$/.test(event.key)) return;
    if (step === undefined && event.key !== 'Enter') return;
    consume(event);
    const [index] = rows[Math.max(0, Math.min(rows.length - 1, chosenRow + (step ?? 0)))] ?? [];
    if (index === undefined) return;
    if (step === undefined && index === chosen) open(index);
    else onChoose(index);
  }

  return (
    <nav class={isRow ? 'item-list few' : 'item-list'} aria-label="Items" onKeyDown={onKeyDown}>
      <input
        aria-label="Filter items"
        placeholder={`Filter ${counted(items.length, 'item')}`}
        value={filter}
        hidden={isRow}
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
              {Boolean(status.items[index]?.findings.length) && (
                <span role="img" aria-label="has findings" title="Has findings">
                  <Icon name="warning" />
                </span>
              )}
              {!isFolder(bodies[index]) && <span class="size">{formatBytes(size)}</span>}
            </div>
          ))}
        </div>
      </div>
    </nav>
  );
}
