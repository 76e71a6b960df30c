import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { IconButton } from '../controls/icon-button';
import { consume, isMac, useDocumentEvent } from '../hooks';
import { remember, remembered } from '../state';

/** Whether long lines wrap, and the button that changes it. */
export function useWrap(): [wraps: boolean, button: JSX.Element] {
  const [wraps, setWraps] = useState(remembered().wraps);
  const toggle = (): void => {
    remember({ wraps: !wraps });
    setWraps(!wraps);
  };
  useDocumentEvent('keydown', (event) => {
    if (!event.altKey || event.ctrlKey || event.metaKey || event.code !== 'KeyZ') return;
    consume(event);
    toggle();
  });
  return [
    wraps,
    <IconButton icon="wordWrap" label="Word Wrap" keys={isMac ? '⌥Z' : 'Alt+Z'} pressed={wraps} onClick={toggle} />,
  ];
}
