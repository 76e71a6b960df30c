import type { JSX } from 'preact';
import { revealHidden } from '../../../base/hidden';
import type { FailureKind } from '../../../base/failure';
import type { PageAction, Screen } from '../../page-messages';
import { Icon, Progress } from '../controls/elements';
import { Title } from '../header/title';
import { act } from '../host';

const FAILURE_TITLES: Record<FailureKind, string> = {
  'not-found': 'Not found',
  denied: 'Access denied',
  timeout: 'Timed out',
  'too-large': 'Too large',
  'invalid-encoding': 'Invalid encoding',
  'invalid-argument': 'Missing or wrong value',
  'stale-cursor': 'The list changed',
  upstream: 'The server reported an error',
  cancelled: 'Cancelled',
  unavailable: 'Server unavailable',
};

const button = (label: string, action: PageAction, isPrimary = false): JSX.Element => (
  <button class={isPrimary ? 'button' : 'button secondary'} onClick={() => act(action)}>
    {label}
  </button>
);

function Failed({ screen }: { screen: Extract<Screen, { type: 'failed' }> }): JSX.Element {
  return (
    <div class="message">
      <Icon name={screen.kind === 'cancelled' ? 'info' : 'error'} />
      <div role="alert" data-vscode-context='{"preventDefaultContextMenuItems":false}'>
        <h2>{FAILURE_TITLES[screen.kind]}</h2>
        <p class="cause">{revealHidden(screen.message)}</p>
        {screen.data && (
          <pre class="error-data" tabIndex={0}>
            {revealHidden(screen.data)}
          </pre>
        )}
        <p class="detail">
          <code>{screen.kind}</code> for <code>{revealHidden(screen.heading.uri)}</code>
        </p>
      </div>
      <div class="choices">
        {screen.canSignIn && button('Sign In', 'signIn', true)}
        {button('Retry', 'refresh', !screen.canSignIn)}
        {screen.canEditValues && button('Edit Values', 'editValues')}
        {screen.fetchHost && button(`Fetch from ${revealHidden(screen.fetchHost)}`, 'fetchFromWeb')}
        {screen.wasSent && button('Show Messages', 'showExchange')}
        {button('Show Log', 'showLog')}
      </div>
    </div>
  );
}

/** Every screen that has no content. */
export function MessageScreen({ screen }: { screen: Exclude<Screen, { type: 'content' }> }): JSX.Element {
  return (
    <>
      <header class="alone">
        <Title heading={screen.heading} />
      </header>
      <main class="viewer">
        {screen.type === 'loading' && (
          <>
            <Progress label="Loading" />
            <div class="message late">
              <p role="status">{revealHidden(screen.step)}</p>
              <div class="choices">{button('Cancel', 'cancel')}</div>
            </div>
          </>
        )}
        {screen.type === 'dormant' && (
          <div class="message">
            <Icon name="history" />
            <p>This resource is not loaded. Load reads it from {revealHidden(screen.heading.server)}.</p>
            <div class="choices">{button('Load', 'refresh', true)}</div>
          </div>
        )}
        {screen.type === 'failed' && <Failed screen={screen} />}
      </main>
    </>
  );
}
