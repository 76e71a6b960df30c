import { Cookie, CookieJar } from 'tough-cookie';

const MAX_COOKIES = 50;

/** What a server or its load balancer asked to get back. It lives in memory, for one connection. */
export class Cookies {
  readonly #jar = new CookieJar();
  readonly #names = new Set<string>();

  /** `configured` is the Cookie header of the configuration. A cookie that the server renews replaces its namesake. */
  constructor(private readonly configured = '') {}

  headerFor(url: URL): { cookie?: string } {
    const received = this.#jar.getCookiesSync(url.href);
    if (received.length === 0) return {};
    const isRenewed = (pair: string): boolean => received.some(({ key }) => pair.startsWith(`${key}=`));
    const kept = this.configured.split(/;\s*/).filter((pair) => pair !== '' && !isRenewed(pair));
    return { cookie: [...kept, ...received.map((cookie) => cookie.cookieString())].join('; ') };
  }

  take(response: Response, url: URL): void {
    for (const header of response.headers.getSetCookie()) {
      const cookie = Cookie.parse(header);
      if (!cookie) continue;
      const name = `${cookie.key} ${cookie.domain ?? ''} ${cookie.path ?? ''}`;
      if (this.#names.size < MAX_COOKIES) this.#names.add(name);
      // One that names a foreign domain is passed over, as a browser does.
      if (this.#names.has(name)) this.#jar.setCookieSync(cookie, url.href, { ignoreError: true });
    }
  }
}
