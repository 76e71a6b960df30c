import type { Derived } from '../../../requests';
import type { ItemSource } from '../../item-source';

/** The address of the picture that a label stands for, until the signal ends it. */
async function addressOf(label: HTMLElement, form: ItemSource, signal: AbortSignal): Promise<string | undefined> {
  const { embedded, picture = '' } = label.dataset;
  const index = Number(embedded) - 1;
  if (embedded ? index < 0 : /^data:/i.test(picture)) return undefined;
  const derived: Derived = embedded ? { type: 'image', index } : { type: 'picture', href: picture };
  const source = await form.derive(derived);
  const { body } = source;
  return body.kind === 'image' || (body.kind === 'text' && body.format === 'svg') ? source.address(signal) : undefined;
}

/** Puts pictures in place of their labels. Only what the host found to be one is drawn, and any other label stays. */
export async function drawImages(
  root: ParentNode,
  form: ItemSource,
  signal: AbortSignal,
  onDrawn: () => void,
): Promise<void> {
  // A logo may stand in each of a thousand rows. Under one address, the browser loads and decodes it once.
  const addresses = new Map<string, Promise<string | undefined>>();
  const draw = async (label: HTMLElement): Promise<void> => {
    const key = JSON.stringify([label.dataset.embedded, label.dataset.picture]);
    if (!addresses.has(key)) addresses.set(key, addressOf(label, form, signal));
    const src = await addresses.get(key);
    if (!src) return;
    const image = Object.assign(new Image(), { alt: label.dataset.alt ?? '', src });
    await new Promise((resolve, reject) => Object.assign(image, { onload: resolve, onerror: reject }));
    label.replaceWith(image);
    onDrawn();
  };
  await Promise.allSettled([...root.querySelectorAll<HTMLElement>('[data-embedded], [data-picture]')].map(draw));
}
