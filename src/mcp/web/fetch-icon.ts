import { Failure, isFailure } from '../../base/failure';
import { Deadline } from '../async';
import { discard, readBytes } from '../transport/body';
import { networkFailure, Refusal } from '../transport/http-failures';
import { followRedirects } from '../transport/redirects';
import { fetchOnce } from '../transport/send';

const MAX_BYTES = 256 * 1024;
const TIMEOUT_MS = 10_000;

/** Fetches an icon from the server's own origin only, so that nobody else learns what the user is looking at. */
export async function fetchIcon(src: string, serverUrl: string, signal: AbortSignal): Promise<Uint8Array> {
  const foreign = new Failure('denied', "An icon must come over https from the server's own address.");
  if (!URL.canParse(src) || !URL.canParse(serverUrl)) throw foreign;
  const home = new URL(serverUrl);
  using deadline = new Deadline(TIMEOUT_MS, signal, 'Its icon is not shown.');
  try {
    const response = await followRedirects(new URL(src), (url) => {
      if (url.protocol !== 'https:' || url.origin !== home.origin) throw foreign;
      url.username = '';
      url.password = '';
      return fetchOnce(url, { credentials: 'omit', signal: deadline.signal });
    });
    if (response.ok) return await readBytes(response, MAX_BYTES);
    discard(response);
    throw new Refusal(response);
  } catch (error) {
    deadline.signal.throwIfAborted();
    if (isFailure(error, 'too-large')) throw new Failure('too-large', `The icon is over ${MAX_BYTES / 1024} KB.`);
    throw isFailure(error) ? error : networkFailure(error, home.host);
  }
}
