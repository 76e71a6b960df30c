import type { ComponentChildren, JSX } from 'preact';
import { revealHidden } from '../../../base/hidden';
import { Icon } from './codicon';

interface Props {
  readonly level: 'info' | 'warning' | 'error';
  readonly text: string;
  /** What the user can do about it. */
  readonly children?: ComponentChildren;
}

export function Notice({ level, text, children }: Props): JSX.Element {
  return (
    <p class="notice">
      <Icon name={level} />
      <span>
        {revealHidden(text)} {children}
      </span>
    </p>
  );
}
