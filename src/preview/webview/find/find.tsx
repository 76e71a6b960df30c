import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Pattern } from '../../../base/jobs';
import { IconButton, Tools } from '../controls/elements';
import { consume, isMac, isShortcut, useDocumentEvent } from '../hooks';
import { focusIfIdle } from '../scrolling/use-scroll-position';
import { useSearch, type Searchable } from './use-search';

const LONGEST_PATTERN = 1000;

/** Offered again in the next view or item. */
let lastPattern: Pattern = { source: '', isRegExp: false, matchCase: false };

interface WidgetProps {
  readonly searchable: Searchable;
  /** A new one each time that the user asks to find. */
  readonly opened: Pattern;
  readonly onClose: () => void;
}

function FindWidget({ searchable, opened, onClose }: WidgetProps): JSX.Element {
  const [pattern, setPattern] = useState(opened);
  const input = useRef<HTMLInputElement>(null);
  const { outcome, hasMatches, move } = useSearch(searchable, pattern);
  const change = (part: Partial<Pattern>): void => {
    lastPattern = { ...lastPattern, ...part };
    setPattern(lastPattern);
  };

  useLayoutEffect(() => {
    setPattern(opened);
    if (!input.current) return;
    input.current.value = opened.source;
    input.current.focus();
    input.current.select();
  }, [opened]);
  useDocumentEvent('keydown', (event) => {
    if (event.isComposing) return;
    if (event.key === 'Escape') onClose();
    else if (event.key === 'F3' || (event.key === 'Enter' && event.target === input.current))
      move(event.shiftKey ? -1 : 1);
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
          maxLength={LONGEST_PATTERN}
          onInput={({ currentTarget }) => change({ source: currentTarget.value })}
        />
        <IconButton
          icon="caseSensitive"
          label="Match Case"
          pressed={pattern.matchCase}
          onClick={() => change({ matchCase: !pattern.matchCase })}
        />
        <IconButton
          icon="regex"
          label="Use Regular Expression"
          pressed={pattern.isRegExp}
          onClick={() => change({ isRegExp: !pattern.isRegExp })}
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
        onClick={() => move(-1)}
      />
      <IconButton icon="arrowDown" label="Next Match" keys="Enter" disabled={!hasMatches} onClick={() => move(1)} />
      <IconButton icon="close" label="Close" keys="Escape" onClick={onClose} />
    </div>
  );
}

/** The editor's own find widget would see only the text that is in the page. */
export function Find(searchable: Searchable): JSX.Element {
  const [opened, setOpened] = useState<Pattern>();
  function open(): void {
    const selected = document.activeElement instanceof HTMLInputElement ? '' : (getSelection()?.toString() ?? '');
    const isUsable = selected.length > 0 && selected.length <= LONGEST_PATTERN && !selected.includes('\n');
    lastPattern = isUsable ? { ...lastPattern, source: selected, isRegExp: false } : { ...lastPattern };
    setOpened(lastPattern);
  }
  function close(): void {
    // A selection by keyboard starts from here.
    const [match] = CSS.highlights.get('current-match') ?? [];
    if (match) getSelection()?.collapse(match.startContainer, match.startOffset);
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
