import { unescape } from 'node:querystring';
import { checkItem } from './check-item';
import { sentBody } from './digest';

const MOST = { characters: 200_000, pixels: 1024 * 1024 };
const TYPES = /^image\/(?:png|jpeg|webp|svg\+xml)$/;

type Download = () => Promise<Uint8Array | undefined>;

async function base64Of(src: string, download: Download): Promise<string | undefined> {
  const [, type, data] = /^data:([^,]*),([^]*)$/i.exec(src) ?? [];
  if (type !== undefined && data !== undefined)
    return type.endsWith(';base64') ? data : Buffer.from(unescape(data)).toString('base64');
  // An icon is decoration: a row whose icon cannot be fetched shows that of its type.
  const bytes = /^https:/i.test(src) ? await download().catch(() => undefined) : undefined;
  return bytes && Buffer.from(bytes).toString('base64');
}

/** An icon as a `data:` URI of the type that its bytes have. Shown as an image, an SVG can neither run nor load. */
export async function checkedIcon(src: string, download: Download): Promise<string | undefined> {
  const blob = await base64Of(src, download);
  if (blob === undefined || blob.length > MOST.characters) return undefined;
  const item = await checkItem({ blob }, 'icon', undefined);
  const pixels = item.kind === 'image' && item.dimensions ? item.dimensions.width * item.dimensions.height : 0;
  const isFit = (item.kind === 'text' || item.kind === 'image') && TYPES.test(item.mimeType) && pixels <= MOST.pixels;
  return isFit ? `data:${item.mimeType};base64,${Buffer.from(sentBody(item)).toString('base64')}` : undefined;
}
