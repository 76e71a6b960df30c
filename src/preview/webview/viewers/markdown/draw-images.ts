import type { Derived } from '../../../requests';
import type { ItemSource } from '../../item-source';

async function drawImage(label: HTMLElement, form: ItemSource, signal: AbortSignal): Promise<void> {
  const { embedded, picture = '', alt = '' } = label.dataset;
  const index = Number(embedded) - 1;
  if (embedded ? index < 0 : /^data:/i.test(picture)) return;
  const derived: Derived = embedded ? { type: 'image', index } : { type: 'picture', href: picture };
  const source = await form.derive(derived);
  const { body } = source;
  if (body.kind !== 'image' && !(body.kind === 'text' && body.format === 'svg')) return;
  const blob = await source.blob(signal);
  signal.throwIfAborted();
  const image = Object.assign(new Image(), { alt, src: URL.createObjectURL(blob) });
  signal.addEventListener('abort', () => URL.revokeObjectURL(image.src));
  await new Promise((resolve, reject) => Object.assign(image, { onload: resolve, onerror: reject }));
  label.replaceWith(image);
}

/** Puts pictures in place of their labels. Only what the host found to be one is drawn, and any other label stays. */
export async function drawImages(
  root: ParentNode,
  form: ItemSource,
  signal: AbortSignal,
  onDrawn: () => void,
): Promise<void> {
  const labels = [...root.querySelectorAll<HTMLElement>('[data-embedded], [data-picture]')];
  await Promise.allSettled(labels.map((label) => drawImage(label, form, signal).then(onDrawn)));
}
