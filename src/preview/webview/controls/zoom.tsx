import type { JSX } from 'preact';
import { consume, useDocumentEvent } from '../hooks';
import { IconButton } from './elements';

const STEPS = [0.1, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 2, 3, 4, 8, 16];

interface Props {
  readonly scale: number;
  readonly max: number;
  readonly fits: boolean;
  /** Undefined asks to fit. */
  readonly onZoom: (scale: number | undefined) => void;
}

export function Zoom({ scale, max, fits, onZoom }: Props): JSX.Element {
  const larger = STEPS.find((step) => step > scale * 1.01 && step <= max);
  const smaller = STEPS.findLast((step) => step < scale * 0.99);
  useDocumentEvent('keydown', (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLInputElement) return;
    if (event.key === '+' || event.key === '=') onZoom(larger ?? scale);
    else if (event.key === '-') onZoom(smaller ?? scale);
    else if (event.key === '0') onZoom(undefined);
    else return;
    consume(event);
  });
  return (
    <>
      <IconButton icon="zoomOut" label="Zoom Out" keys="-" onClick={() => onZoom(smaller ?? scale)} />
      <button class="zoom-level" title="Actual Size" onClick={() => onZoom(1)}>
        {Math.round(scale * 100)}%
      </button>
      <IconButton icon="zoomIn" label="Zoom In" keys="+" onClick={() => onZoom(larger ?? scale)} />
      <IconButton
        icon="screenNormal"
        label="Fit"
        keys="0"
        pressed={fits}
        onClick={() => onZoom(fits ? 1 : undefined)}
      />
    </>
  );
}
