import { extensionOf } from '../content/naming';
import { textTypeOfName } from '../content/media-type';
import { safeFileName } from '../model/escape';
import { refKey } from '../model/resource';
import { counted } from '../model/wording';
import type { Envelope } from './envelope';

/** Past this, the chips would push the prompt out of sight, so each server gets one. */
const MOST_CHIPS = 20;
/** Chat follows a file with one of these names as instructions. */
const PROMPT_FILE = /\.(?:instructions|prompt|agent|chatmode)\.md$/i;

/** The files behind one chip. An image has a file of its own beside its label. */
export interface Chip {
  readonly name: string;
  readonly envelopes: readonly Envelope[];
  readonly image?: { readonly name: string; readonly bytes: Uint8Array };
}

/** Chat goes by the extension: text under an image's name gets no chip. */
function textFileName(label: string): string {
  const name = safeFileName(label);
  const isHarmless =
    !/\.\w+$/.test(name) || (textTypeOfName(name) && !/\.(?:svg|env)$/i.test(name) && !PROMPT_FILE.test(name));
  return isHarmless ? name : `${name}.txt`;
}

function labelOf({ draft }: Envelope): string {
  return `${draft.provenance.server} · ${draft.title}`;
}

function grouped(envelopes: readonly Envelope[], keyOf: (envelope: Envelope) => string): [Envelope, ...Envelope[]][] {
  const groups = new Map<string, [Envelope, ...Envelope[]]>();
  for (const each of envelopes) if (!groups.get(keyOf(each))?.push(each)) groups.set(keyOf(each), [each]);
  return [...groups.values()];
}

/** One chip for each resource, and one for each image. */
export function toChips(envelopes: readonly Envelope[]): Chip[] {
  const texts = envelopes.filter(({ draft }) => !draft.image);
  const byResource = grouped(texts, ({ draft }) => refKey(draft.ref));
  const textChips =
    byResource.length <= MOST_CHIPS
      ? byResource.map((group) => ({ name: textFileName(labelOf(group[0])), envelopes: group }))
      : grouped(texts, ({ draft }) => draft.ref.server).map((group) => ({
          name: textFileName(`${group[0].draft.provenance.server} · ${counted(group.length, 'item')}`),
          envelopes: group,
        }));
  const imageChips = envelopes.flatMap((envelope): Chip[] => {
    const { image } = envelope.draft;
    if (!image) return [];
    const stem = safeFileName(labelOf(envelope).replace(/\.(?:png|jpe?g|gif|webp)$/i, ''));
    const name = `${stem}.${extensionOf(image.mimeType) ?? ''}`;
    return [{ name: `${stem} (source).txt`, envelopes: [envelope], image: { name, bytes: image.bytes } }];
  });
  return [...textChips, ...imageChips];
}

export function joined(envelopes: readonly Envelope[]): string {
  return envelopes.map(({ text }) => text).join('\n\n');
}
