import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { revealHidden } from '../../../base/hidden';
import { Icon } from '../controls/elements';
import { useLoaded } from '../hooks';
import { post } from '../host';
import { useScrollPosition } from '../scrolling/use-scroll-position';
import type { ViewerProps } from './viewer';

const URI = /^[a-z][a-z\d+.-]+:\S/i;

/** A folder whose text is a list of URIs, one a line. */
export function DirectoryViewer({ item, label, onFailure }: ViewerProps): JSX.Element {
  const scroller = useRef<HTMLDivElement>(null);
  const lines = useLoaded(async () => (await item.text()).split('\n').map((line) => line.trim()), [item], onFailure);
  useScrollPosition('directory', scroller, lines !== undefined);
  return (
    <div ref={scroller} class="scroller" role="region" aria-label={label} tabIndex={0}>
      <ul class="directory">
        {lines?.filter(Boolean).map((line) => (
          <li>
            {URI.test(line) ? (
              <button class="link" onClick={() => post({ type: 'link', href: line, item: item.index })}>
                <Icon name={line.endsWith('/') ? 'folder' : 'file'} />
                {revealHidden(line)}
              </button>
            ) : (
              revealHidden(line)
            )}
          </li>
        ))}
      </ul>
    </div>
  );
}
