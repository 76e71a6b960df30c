import { createContext, createPortal, type ComponentChildren, type JSX } from 'preact';
import { useContext } from 'preact/hooks';

export const ToolSlot = createContext<HTMLElement | null>(null);

/** Puts a viewer's own controls in the bar above it. */
export function Tools({ children }: { children: ComponentChildren }): JSX.Element | null {
  const slot = useContext(ToolSlot);
  return slot && createPortal(children, slot);
}
