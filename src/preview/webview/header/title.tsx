import type { ComponentChildren, JSX } from 'preact';
import { revealHidden } from '../../../base/hidden';
import type { Direction, Heading } from '../../page-messages';
import { IconButton } from '../controls/elements';
import { consume, isMac, useDocumentEvent } from '../hooks';
import { act } from '../host';

const BY_KEY: Partial<Record<string, Direction>> = isMac
  ? { '[': 'back', ']': 'forward' }
  : { ArrowLeft: 'back', ArrowRight: 'forward' };
const KEY_NAMES = isMac ? { back: 'Cmd+[', forward: 'Cmd+]' } : { back: 'Alt+Left', forward: 'Alt+Right' };
const BY_MOUSE_BUTTON: Partial<Record<number, Direction>> = { 3: 'back', 4: 'forward' };

/** Back and Forward. Where one leads nowhere, its key is left to the editor. */
function Navigation({ canGo }: { canGo: Readonly<Record<Direction, boolean>> }): JSX.Element | null {
  const go = (event: Event, direction: Direction | undefined): void => {
    if (!direction || !canGo[direction]) return;
    consume(event);
    act(direction);
  };
  useDocumentEvent('keydown', (event) => {
    if ((isMac ? event.metaKey : event.altKey && !event.ctrlKey) && !event.shiftKey) go(event, BY_KEY[event.key]);
  });
  useDocumentEvent('mouseup', (event) => go(event, BY_MOUSE_BUTTON[event.button]));
  if (!canGo.back && !canGo.forward) return null;
  const button = (way: Direction, label: string, icon: 'arrowLeft' | 'arrowRight'): JSX.Element => (
    <IconButton icon={icon} label={label} keys={KEY_NAMES[way]} disabled={!canGo[way]} onClick={() => act(way)} />
  );
  return (
    <span class="actions">
      {button('back', 'Back', 'arrowLeft')}
      {button('forward', 'Forward', 'arrowRight')}
    </span>
  );
}

/** `children` are the actions. */
export function Title({ heading, children }: { heading: Heading; children?: ComponentChildren }): JSX.Element {
  const title = revealHidden(heading.title);
  const uri = revealHidden(heading.uri);
  const description = revealHidden(heading.description ?? '');
  return (
    <>
      <div class="title-row">
        {heading.canGo && <Navigation canGo={heading.canGo} />}
        <h1 title={title}>{title || uri}</h1>
        {children}
      </div>
      <p class="origin">
        <span class="server" title="Server">
          {revealHidden(heading.server)}
        </span>{' '}
        <span class="uri" title={uri} data-vscode-context='{"preventDefaultContextMenuItems":false}'>
          {uri}
        </span>
      </p>
      {description && (
        <p class="description" title={description}>
          {description}
        </p>
      )}
    </>
  );
}
