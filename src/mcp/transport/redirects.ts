import { Failure } from '../../base/failure';
import { discard } from './body';
import { isInnerAddress } from './http-failures';

const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];

/** Hands each hop to `request`, which can refuse it before anything is sent there. */
export async function followRedirects(start: URL, request: (url: URL) => Promise<Response>): Promise<Response> {
  let url = start;
  for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
    const response = await request(url);
    const location = response.headers.get('location');
    if (!REDIRECTS.includes(response.status) || location === null || !URL.canParse(location, url.href)) return response;
    discard(response);
    const target = new URL(location, url);
    // Behind a proxy, a framework that only wants a slash added names the scheme and host that it sees itself.
    const addsSlash = target.pathname === `${url.pathname}/` && isInnerAddress(target, url);
    url = addsSlash ? new URL(url.origin + target.pathname + target.search) : target;
  }
  throw new Failure('upstream', `${start.host} redirects more than ${MAX_REDIRECTS} times.`);
}
