import type { RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { isFailure, messageOf } from '../../base/failure';

/** For callbacks that outlive the render that made them. */
export function useLatest<T>(value: T): RefObject<T> {
  const latest = useRef(value);
  latest.current = value;
  return latest;
}

/** The last value that loaded. It stays while the next one loads, so that an update does not flash. */
export function useLoaded<T>(
  load: (signal: AbortSignal) => Promise<T>,
  inputs: readonly unknown[],
  onFailure: (reason: string) => void,
): T | undefined {
  const [value, setValue] = useState<T>();
  useLayoutEffect(() => {
    const wanted = new AbortController();
    load(wanted.signal).then(
      (loaded) => wanted.signal.aborted || setValue(() => loaded),
      (error: unknown) => wanted.signal.aborted || isFailure(error, 'cancelled') || onFailure(messageOf(error)),
    );
    return () => wanted.abort();
  }, inputs);
  return value;
}

export function useDocumentEvent<Type extends keyof DocumentEventMap>(
  type: Type,
  listener: (event: DocumentEventMap[Type]) => void,
  options?: EventListenerOptions,
): void {
  const latest = useLatest(listener);
  useLayoutEffect(() => {
    const forward = (event: DocumentEventMap[Type]): void => latest.current(event);
    document.addEventListener(type, forward, options);
    return () => document.removeEventListener(type, forward, options);
  }, [type]);
}

/** Keeps a key from the browser and from the editor, which listens on the window. */
export function consume(event: Event): void {
  event.preventDefault();
  event.stopPropagation();
}

export const isMac = navigator.userAgent.includes('Macintosh');

/** Ctrl, or Cmd on macOS, and this letter. */
export function isShortcut(event: KeyboardEvent, letter: string): boolean {
  const typed = /^[a-z]$/i.test(event.key) ? event.key : event.code.replace('Key', '');
  return (isMac ? event.metaKey : event.ctrlKey) && !event.shiftKey && !event.altKey && typed.toLowerCase() === letter;
}
