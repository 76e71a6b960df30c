import { realpath, stat } from 'node:fs/promises';
import * as path from 'node:path';

const LOCAL_FILE_URI = /^file:\/\/(?:localhost)?\/([^?#]+)$/i;
/** Separators, drive letters and streams, NUL and other controls, and the endings that Windows strips (`..` too). */
const UNSAFE_NAME = /[/\\:\p{Cc}]|[. ]$|^$/u;
/** Windows opens a device for these names in any folder and with any extension. */
const DEVICE_NAME = /^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|$)/i;

/** The URI of a file, relative to the served folder so that it tells nothing about the machine. */
export function fileUri(relativePath: string): string {
  return `file:///${relativePath.split(path.sep).map(encodeURIComponent).join('/')}`;
}

/** The real path of the regular file under `root` that `uri` names. Every refusal looks alike, and so reveals nothing. */
export async function confine(root: string, uri: string): Promise<string | undefined> {
  try {
    const names = LOCAL_FILE_URI.exec(uri)?.[1]?.split('/').map(decodeURIComponent);
    if (!names || names.some((name) => UNSAFE_NAME.test(name) || DEVICE_NAME.test(name))) return undefined;

    const realRoot = await realpath(root);
    const file = await realpath(path.join(realRoot, ...names));
    return file.startsWith(realRoot + path.sep) && (await stat(file)).isFile() ? file : undefined;
  } catch {
    // A broken escape, a missing file or a loop of links.
    return undefined;
  }
}
