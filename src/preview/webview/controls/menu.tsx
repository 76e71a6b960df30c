import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { consume } from '../hooks';
import { Icon } from './elements';

export interface MenuEntry {
  readonly label: string;
  readonly run: () => void;
}

export function Menu({ groups }: { groups: readonly (readonly MenuEntry[])[] }): JSX.Element {
  const [open, setOpen] = useState(false);
  const root = useRef<HTMLDivElement>(null);
  const button = useRef<HTMLButtonElement>(null);
  const entries = (): HTMLElement[] => [...(root.current?.querySelectorAll<HTMLElement>('[role=menuitem]') ?? [])];
  const close = (): void => {
    button.current?.focus();
    setOpen(false);
  };
  useLayoutEffect(() => entries()[0]?.focus(), [open]);

  function onKeyDown(event: KeyboardEvent): void {
    const all = entries();
    const at = all.findIndex((entry) => entry === document.activeElement);
    const target = { ArrowDown: (at + 1) % all.length, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
    if (event.key === 'Escape') close();
    else if (target === undefined) return;
    else all.at(target)?.focus();
    consume(event);
  }

  return (
    <div
      class="menu-anchor"
      ref={root}
      onFocusOut={({ relatedTarget }) => root.current?.contains(relatedTarget as Node | null) || setOpen(false)}
    >
      <button
        ref={button}
        class="icon-button"
        title="More Actions…"
        aria-label="More Actions"
        aria-haspopup="menu"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        <Icon name="ellipsis" />
      </button>
      {open && (
        <div class="menu" role="menu" aria-label="More Actions" onKeyDown={onKeyDown}>
          {groups
            .filter((group) => group.length > 0)
            .map((group) => (
              <div role="group">
                {group.map(({ label, run }) => (
                  <button
                    key={label}
                    role="menuitem"
                    tabIndex={-1}
                    onPointerMove={({ currentTarget }) => currentTarget.focus()}
                    onClick={() => {
                      close();
                      run();
                    }}
                  >
                    {label}
                  </button>
                ))}
              </div>
            ))}
        </div>
      )}
    </div>
  );
}
