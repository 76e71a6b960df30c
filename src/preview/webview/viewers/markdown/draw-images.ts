import type { ItemSource } from '../../item-source';

/** Puts the pictures of a document or a notebook in place of their labels. Only what the host found to be one is drawn. */
export async function drawImages(root: ParentNode, form: ItemSource, signal: AbortSignal): Promise<void> {
  const count = form.body.kind === 'text' ? form.body.imageCount : 0;
  for (const label of root.querySelectorAll<HTMLElement>('[data-embedded]')) {
    const index = Number(label.dataset.embedded) - 1;
    if (index < 0 || index >= count) continue;
    const image = await form.derive({ type: 'image', index });
    const { body } = image;
    if (body.kind !== 'image' && !(body.kind === 'text' && body.format === 'svg')) continue;
    const blob = await image.blob(signal);
    if (signal.aborted) return;
    const src = URL.createObjectURL(blob);
    signal.addEventListener('abort', () => URL.revokeObjectURL(src));
    label.replaceWith(Object.assign(new Image(), { loading: 'lazy', alt: label.dataset.alt ?? '', src }));
  }
}
