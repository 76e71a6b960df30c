import type { ComponentChildren, JSX } from 'preact';
import { revealHidden } from '../../../base/hidden';
import type { Heading } from '../../page-messages';
import { Navigation } from './navigation';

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
