import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { revealHidden } from '../../core/content/hidden';
import type { Span } from '../../core/model/span';
import type { ItemView } from '../../core/preview/page-messages';
import { Notice } from '../controls/notice';
import { ToolSlot } from '../controls/tools';
import { act } from '../host';
import type { ItemSource } from '../item-source';
import { viewersOf } from '../viewers/choose';
import type { Place } from './use-place';

interface Props {
  readonly item: ItemSource;
  readonly view: ItemView;
  readonly place: Place;
  readonly tabs: ComponentChildren;
  readonly onExcerpt: (excerpt: Span | undefined) => void;
}

/** One item: the bar with its tools, and its viewer, or its source where that viewer cannot cope. */
export function ItemPane({ item, view, place, tabs, onExcerpt }: Props): JSX.Element {
  const [toolSlot, setToolSlot] = useState<HTMLElement | null>(null);
  const [failure, setFailure] = useState<{ item: ItemSource; reason: string }>();
  const { Rendered, Source, refusal, opensAsSource } = viewersOf(item.body);
  const wantsSource = place.showsSource ?? opensAsSource;
  const reason = refusal ?? (failure?.item === item ? failure.reason : undefined);
  const Viewer = Rendered && !wantsSource && reason === undefined ? Rendered : Source;

  const viewButton = (label: string, showsSource: boolean): JSX.Element => (
    <button
      aria-pressed={showsSource === (Viewer === Source)}
      disabled={!showsSource && reason !== undefined}
      onClick={() => place.chooseSource(showsSource)}
    >
      {label}
    </button>
  );

  return (
    <div class="item">
      <div class="bar">
        {tabs}
        {view.isChild && (
          <button class="link child" title="Open This Item by Itself" onClick={() => act('openItem', item.index)}>
            Open {revealHidden(view.uri)}
          </button>
        )}
        <div class="tools" ref={setToolSlot} />
        {Rendered && (
          <div class="switch" role="group" aria-label="View">
            {viewButton('Rendered', false)}
            {viewButton(item.body.kind === 'text' ? 'Source' : 'Hex', true)}
          </div>
        )}
      </div>
      <div
        id="viewer"
        class="viewer"
        role={tabs ? 'tabpanel' : undefined}
        aria-labelledby={tabs ? `item-${item.index}` : undefined}
        data-vscode-context='{"webviewSection":"content","preventDefaultContextMenuItems":false}'
      >
        {reason !== undefined && !wantsSource && (
          <Notice level="info" text={`${reason} Shown as ${item.body.kind === 'text' ? 'source' : 'hex'}.`} />
        )}
        <ToolSlot.Provider value={toolSlot}>
          <Viewer
            key={place.itemKey}
            item={item}
            label={revealHidden(view.label)}
            line={place.line}
            onExcerpt={onExcerpt}
            showSource={() => place.chooseSource(true)}
            onFailure={(why) => Viewer !== Source && setFailure({ item, reason: why })}
          />
        </ToolSlot.Provider>
      </div>
    </div>
  );
}
