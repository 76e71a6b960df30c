import type { JSX } from 'preact';
import type { Span } from '../../../base/span';
import type { Block } from '../../requests';
import { toRuns, type Colour } from '../../runs';
import { describeHidden } from './describe-hidden';

const CONTROL_NAMES: Partial<Record<string, string>> = { '\r': 'CR', '\f': 'FF', '\x1b': 'ESC' };

/** Text, and the offset at which it starts. */
type Stretch = Pick<Block, 'start' | 'text' | 'hidden'>;

/** Draws a span of a stretch as pieces: coloured, and with a name in place of each character that cannot be seen. */
export function drawRuns(stretch: Stretch, span: Span, colours: readonly Colour[] = []): JSX.Element[] {
  if (span.start === span.end) return [<span data-at={span.start} />];
  return toRuns(span, colours, stretch.hidden).map(({ start, end, scope, hidden }) => {
    const text = stretch.text.slice(start - stretch.start, end - stretch.start);
    if (!hidden) {
      return (
        <span class={scope} data-at={start}>
          {text}
        </span>
      );
    }
    const control = CONTROL_NAMES[text];
    const { label, title } = control ? { label: control, title: 'Control character' } : describeHidden(text);
    return (
      <span class={control ? 'control' : 'unseen'} title={title} data-at={start} data-length={end - start}>
        {label}
      </span>
    );
  });
}
