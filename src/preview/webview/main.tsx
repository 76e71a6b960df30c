import '../../../media/preview.css';
import { render } from 'preact';
import type { Showing } from '../page-messages';
import { onHostMessage, post } from './host';
import { ContentScreen } from './screens/content-screen';
import { MessageScreen } from './screens/message-screen';
import { focusIfIdle } from './scrolling/use-scroll-position';
import { remember } from './state';

/** A read that ends within this time replaces the old content with no loading screen between. */
const LOADING_DELAY_MS = 150;

const root = document.body.appendChild(document.createElement('div'));
root.className = 'page';
let drawn: Showing | undefined;
let delayed: number | undefined;

function draw(showing: Showing): void {
  drawn = showing;
  const { screen } = showing;
  if (screen.type === 'content') render(<ContentScreen key={screen.visit} {...showing} screen={screen} />, root);
  else render(<MessageScreen screen={screen} />, root);
}

onHostMessage((message) => {
  if (message.type === 'status') {
    if (drawn?.screen.type === 'content') draw({ ...drawn, screen: { ...drawn.screen, status: message.status } });
    return;
  }
  clearTimeout(delayed);
  remember({ saved: message.saved });
  if (message.screen.type === 'loading' && drawn?.screen.type === 'content') {
    delayed = setTimeout(draw, LOADING_DELAY_MS, message);
  } else draw(message);
});

addEventListener('focus', focusIfIdle);
post({ type: 'ready' });
