import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Needle } from '../../core/preview/search';
import { IconButton } from '../controls/icon-button';
import { Tools } from '../controls/tools';
import { consume, isMac, isShortcut, useDocumentEvent } from '../hooks';
import { focusIfIdle } from '../scrolling/use-scroll-position';
import { useSearch, type Searchable } from './use-search';

const LONGEST_NEEDLE = 1000;

/** Offered again in the next view or item. */
let lastNeedle: Needle = { text: '', matchCase: false };

interface WidgetProps {
  readonly searchable: Searchable;
  /** A new one each time that the user asks to find. */
  readonly opened: Needle;
  readonly onClose: () => void;
}

function FindWidget({ searchable, opened, onClose }: WidgetProps): JSX.Element {
  const [needle, setNeedle] = useState(opened);
  const input = useRef<HTMLInputElement>(null);
  const { outcome, hasMatches, move } = useSearch(searchable, needle);
  const change = (part: Partial<Needle>): void => setNeedle((lastNeedle = { ...lastNeedle, ...part }));

  useLayoutEffect(() => {
    setNeedle(opened);
    if (!input.current) return;
    input.current.value = opened.text;
    input.current.focus();
    input.current.select();
  }, [opened]);
  useDocumentEvent('keydown', (event) => {
    if (event.isComposing) return;
    if (event.key === 'Escape') onClose();
    else if (event.key === 'F3' || (event.key === 'Enter' && event.target === input.current)) move(event.shiftKey);
    else return;
    consume(event);
  });

  return (
    <div class="find" role="search">
      <div class="field">
        <input
          ref={input}
          aria-label="Find"
          placeholder="Find"
          maxLength={LONGEST_NEEDLE}
          onInput={({ currentTarget }) => change({ text: currentTarget.value })}
        />
        <IconButton
          icon="caseSensitive"
          label="Match Case"
          pressed={needle.matchCase}
          onClick={() => change({ matchCase: !needle.matchCase })}
        />
      </div>
      <span class={hasMatches ? 'outcome' : 'outcome none'} role="status">
        {outcome}
      </span>
      <IconButton
        icon="arrowUp"
        label="Previous Match"
        keys="Shift+Enter"
        disabled={!hasMatches}
        onClick={() => move(true)}
      />
      <IconButton icon="arrowDown" label="Next Match" keys="Enter" disabled={!hasMatches} onClick={() => move(false)} />
      <IconButton icon="close" label="Close" keys="Escape" onClick={onClose} />
    </div>
  );
}

/** The editor's own find widget would see only the text that is in the page. */
export function Find(searchable: Searchable): JSX.Element {
  const [opened, setOpened] = useState<Needle>();
  function open(): void {
    const selected = document.activeElement instanceof HTMLInputElement ? '' : (getSelection()?.toString() ?? '');
    const isUsable = selected.length > 0 && selected.length <= LONGEST_NEEDLE && !selected.includes('\n');
    setOpened((lastNeedle = { ...lastNeedle, text: isUsable ? selected : lastNeedle.text }));
  }
  function close(): void {
    setOpened(undefined);
    requestAnimationFrame(focusIfIdle);
  }
  useDocumentEvent('keydown', (event) => {
    if (!isShortcut(event, 'f')) return;
    consume(event);
    open();
  });
  return (
    <>
      <Tools>
        <IconButton icon="search" label="Find" keys={isMac ? '⌘F' : 'Ctrl+F'} onClick={open} />
      </Tools>
      {opened && <FindWidget searchable={searchable} opened={opened} onClose={close} />}
    </>
  );
}
