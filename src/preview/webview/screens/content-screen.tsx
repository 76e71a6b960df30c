import type { JSX } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { Span } from '../../../base/span';
import type { Showing, ShownContent } from '../../page-messages';
import { Icon, Progress } from '../controls/elements';
import { Actions } from '../header/header-actions';
import { Facts, Findings, Links } from '../header/facts';
import { Title } from '../header/title';
import { consume, isMac, useDocumentEvent } from '../hooks';
import { act, post } from '../host';
import { ItemSource } from '../item-source';
import { ItemList } from './item-list';
import { ItemPane } from './item-pane';
import { usePlace } from './use-place';

/** The host holds updates back while something is selected. */
function useSelectionReport(): void {
  const [active, setActive] = useState(false);
  useDocumentEvent('selectionchange', () => {
    const selection = getSelection();
    setActive(selection?.type === 'Range' && !!document.querySelector('.viewer')?.contains(selection.anchorNode));
  });
  useEffect(() => {
    if (!active) return;
    post({ type: 'selection', active: true });
    return () => post({ type: 'selection', active: false });
  }, [active]);
}

export function ContentScreen({ screen, opening, version }: Showing & { screen: ShownContent }): JSX.Element {
  const { items, status } = screen;
  const place = usePlace(screen);
  const index = place.item;
  const view = items[index];
  const item = useMemo(() => {
    const body = opening.bodies[index];
    return body && new ItemSource(version, index, body, index === 0 ? opening.blocks : []);
  }, [version, index]);
  const [excerpt, setExcerpt] = useState<Span>();
  useSelectionReport();

  const attachSelection =
    excerpt && status.canAttach
      ? (): void => post({ type: 'excerpt', action: 'attach', version, item: index, ...excerpt })
      : undefined;
  // Without a selection the key goes on to the editor, whose command attaches all.
  useDocumentEvent('keydown', (event) => {
    if (event.key !== 'Enter' || !(isMac ? event.metaKey : event.ctrlKey) || !attachSelection) return;
    consume(event);
    attachSelection();
  });
  return (
    <>
      <header>
        <Title heading={screen.heading}>
          <span class="actions" role="status">
            {status.changed && (
              <button class="button secondary" title="The server has a newer version" onClick={() => act('reload')}>
                <Icon name="history" />
                Changed: Reload
              </button>
            )}
          </span>
          <Actions status={status} item={item} attachSelection={attachSelection} />
        </Title>
        <Facts screen={screen} index={index} />
        <Links status={status} />
        <Findings status={status} item={item} />
      </header>
      <main>
        {status.refreshing && <Progress label="Refreshing" />}
        {items.length > 1 && (
          <ItemList screen={screen} bodies={opening.bodies} chosen={index} onChoose={place.chooseItem} />
        )}
        {item && view ? (
          <ItemPane key={place.itemKey} item={item} view={view} place={place} onExcerpt={setExcerpt} />
        ) : (
          <div class="viewer">
            <p class="message">The server returned no content.</p>
          </div>
        )}
      </main>
    </>
  );
}
