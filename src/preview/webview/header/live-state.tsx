import type { JSX } from 'preact';
import type { Status } from '../../page-messages';
import { Icon } from '../controls/codicon';
import { act } from '../host';

export function LiveState({ status: { live } }: { status: Status }): JSX.Element | null {
  if (live === 'off') return null;
  if (live === 'reconnecting') {
    return (
      <li title="The connection dropped, so this may be out of date">
        <span class="live">
          <Icon name="loading" />
          reconnecting
        </span>
      </li>
    );
  }
  const paused = live === 'paused';
  return (
    <li>
      <button
        class="live"
        title={paused ? 'Resume Updates' : 'Pause Updates'}
        aria-label={paused ? 'paused: resume updates' : 'live: pause updates'}
        onClick={() => act(paused ? 'resume' : 'pause')}
      >
        <Icon name={paused ? 'debugPause' : 'circleFilled'} />
        {live}
      </button>
    </li>
  );
}
