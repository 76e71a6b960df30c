import { type ComponentChildren, createContext, createPortal, type JSX } from 'preact';
import { useContext } from 'preact/hooks';
import { revealHidden } from '../../../base/hidden';
import * as ICONS from './icons';

type IconName = keyof typeof ICONS;

export function Icon({ name }: { name: IconName }): JSX.Element {
  return <span class={`icon icon-${name}`} aria-hidden="true" dangerouslySetInnerHTML={{ __html: ICONS[name] }} />;
}

interface IconButtonProps {
  readonly icon: IconName;
  readonly label: string;
  /** The key that does the same, for the tooltip. */
  readonly keys?: string;
  /** Makes it a toggle. */
  readonly pressed?: boolean;
  readonly disabled?: boolean;
  readonly onClick: () => void;
}

export function IconButton({ icon, label, keys, pressed, disabled, onClick }: IconButtonProps): JSX.Element {
  return (
    <button
      class="icon-button"
      title={keys ? `${label} (${keys})` : label}
      aria-label={label}
      aria-pressed={pressed}
      disabled={disabled}
      onClick={onClick}
    >
      <Icon name={icon} />
    </button>
  );
}

interface NoticeProps {
  readonly level: 'info' | 'warning' | 'error';
  readonly text: string;
  /** What the user can do about it. */
  readonly children?: ComponentChildren;
}

export function Notice({ level, text, children }: NoticeProps): JSX.Element {
  return (
    <p class="notice">
      <Icon name={level} />
      <span>
        {revealHidden(text)} {children}
      </span>
    </p>
  );
}

export function LinkButton(props: { label: string; title?: string; onClick: () => void }): JSX.Element {
  return (
    <button class="link" title={props.title} onClick={props.onClick}>
      {props.label}
    </button>
  );
}

/** The editor's thin bar. It appears only if the wait lasts. */
export function Progress({ label }: { label: string }): JSX.Element {
  return <div class="progress" role="progressbar" aria-label={label} />;
}

export const ToolSlot = createContext<HTMLElement | null>(null);

/** Puts a viewer's own controls in the bar above it. */
export function Tools({ children }: { children: ComponentChildren }): JSX.Element | null {
  const slot = useContext(ToolSlot);
  return slot && createPortal(children, slot);
}
