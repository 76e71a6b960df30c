import { isLoopback } from '../web/public-address';

function variable(name: string): string {
  return [process.env[name], process.env[name.toUpperCase()]].find(Boolean)?.trim() ?? '';
}

/** An entry of `NO_PROXY` stands for a domain and all under it, with or without a leading dot, and may name a port. */
function isExempt(url: URL, entry: string): boolean {
  const [, domain = '', port] = /^\*?\.?(.*?)\.?(?:(?<!:):(\d+))?$/.exec(entry.toLowerCase()) ?? [];
  const ownPort = url.port || (url.protocol === 'https:' ? '443' : '80');
  const host = `.${url.hostname.replace(/\.$/, '')}`;
  return entry === '*' || ((port ?? ownPort) === ownPort && host.endsWith(`.${domain}`));
}

/** The proxy that `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` name, read as curl reads them. None can reach this machine's own servers. */
export function proxyFor(url: URL): string | undefined {
  const proxy = variable(url.protocol === 'https:' ? 'https_proxy' : 'http_proxy') || variable('all_proxy');
  const exemptions = variable('no_proxy').split(/[,\s]+/);
  if (!proxy || isLoopback(url) || exemptions.some((entry) => isExempt(url, entry))) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}
