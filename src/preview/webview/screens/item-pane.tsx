import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { revealHidden } from '../../../base/hidden';
import type { Span } from '../../../base/span';
import type { ItemView } from '../../page-messages';
import { Notice, Progress, ToolSlot } from '../controls/elements';
import { useLoaded } from '../hooks';
import { act } from '../host';
import type { ItemSource } from '../item-source';
import { viewsOf } from '../viewers/choose';
import type { ViewPosition } from './use-place';

interface Props {
  readonly item: ItemSource;
  readonly view: ItemView;
  readonly place: ViewPosition;
  readonly onExcerpt: (excerpt: Span | undefined) => void;
}

/** One item: the bar with its tools, and its viewer, or a plainer one where that viewer cannot cope. */
export function ItemPane({ item, view, place, onExcerpt }: Props): JSX.Element {
  const [toolSlot, setToolSlot] = useState<HTMLElement | null>(null);
  const [failure, setFailure] = useState<{ item: ItemSource; reason: string }>();
  // Where no text form can be made, a finding says why.
  const [formless, setFormless] = useState<ItemSource>();
  const hasForm = item.body.isConverted && formless !== item;
  const loaded = useLoaded(
    async () => (hasForm ? item.derive({ type: 'form' }) : undefined),
    [item],
    () => setFormless(item),
  );
  const form = hasForm ? loaded : undefined;
  // The pages of a PDF need not wait for its text.
  const needsForm = hasForm && (item.body.kind !== 'pdf' || place.view === 'source' || place.view === 'lines');
  const views = needsForm && !form ? [] : viewsOf(item, form);
  const rendered = views.find(({ name }) => name === 'rendered');
  const reason = rendered?.refusal ?? (failure?.item === rendered?.item ? failure?.reason : undefined);
  const isChosen = place.view === 'lines' ? rendered?.opensAtLines : place.view === 'rendered';
  const wantsRendered = place.view ? isChosen : !rendered?.isOnRequest;
  const plain = views.filter((each) => each !== rendered);
  const chosenPlain = plain.find(({ name }) => name === place.view) ?? plain[0];
  const shown = rendered && wantsRendered && reason === undefined ? rendered : chosenPlain;

  return (
    <div class="item">
      <div class="bar">
        {view.isChild && (
          <button class="link child" title="Open This Item by Itself" onClick={() => act('openItem', item.index)}>
            Open {revealHidden(view.uri)}
          </button>
        )}
        <div class="tools" ref={setToolSlot} />
        {views.length > 1 && (
          <div class="switch" role="group" aria-label="View">
            {views.map((each) => (
              <button
                key={each.name}
                aria-pressed={each === shown}
                disabled={each === rendered && reason !== undefined}
                onClick={() => place.chooseView(each.name)}
              >
                {each.label}
              </button>
            ))}
          </div>
        )}
      </div>
      <div class="viewer" data-vscode-context='{"webviewSection":"content","preventDefaultContextMenuItems":false}'>
        {shown && reason !== undefined && wantsRendered && (
          <Notice level="info" text={`${reason} Shown as ${shown.label.toLowerCase()}.`} />
        )}
        <ToolSlot.Provider value={toolSlot}>
          {shown ? (
            <shown.Viewer
              item={shown.item}
              form={form}
              label={revealHidden(view.label)}
              reveal={place.reveal}
              onExcerpt={onExcerpt}
              showSource={() => place.chooseView('source')}
              onFailure={(why) => shown === rendered && setFailure({ item: shown.item, reason: why })}
            />
          ) : (
            <Progress label="Reading the document" />
          )}
        </ToolSlot.Provider>
      </div>
    </div>
  );
}
