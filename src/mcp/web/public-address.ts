import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';

/** Public in form only. */
const AZURE_HOST_AGENT = '168.63.129.16';
/** NAT64 puts an IPv4 address behind this prefix, and is how a network without IPv4 reaches most of the web. */
const TRANSLATED = ipaddr.IPv6.parseCIDR('64:ff9b::/96');
const GLOBAL_V6 = ipaddr.IPv6.parseCIDR('2000::/3');

/** False for loopback, private, link-local and every other address that is not on the open internet. */
export function isPublicAddress(text: string): boolean {
  // One that names a network interface is local.
  if (!isIP(text) || text.includes('%')) return false;
  const address = ipaddr.parse(text);
  if (address instanceof ipaddr.IPv4) return address.range() === 'unicast' && text !== AZURE_HOST_AGENT;
  if (address.match(TRANSLATED)) return isPublicAddress(address.toByteArray().slice(-4).join('.'));
  return address.match(GLOBAL_V6) && address.range() === 'unicast';
}

/** Without the brackets around an IPv6 address. */
export function bareHost({ hostname }: URL): string {
  return hostname.replace(/^\[|\]$/g, '');
}

export function isPrivateAddress(url: URL): boolean {
  return isIP(bareHost(url)) !== 0 && !isPublicAddress(bareHost(url));
}

export function isLoopback({ hostname }: URL): boolean {
  return /^(?:(?:.*\.)?localhost\.?|127(?:\.\d+){3}|\[::1\])$/.test(hostname);
}

/** A name that only a machine or a private network knows. */
export function isInnerName(hostname: string): boolean {
  return /^[^.]*\.?$|\.(?:internal|intranet|local|localdomain|localhost|svc|corp|lan|home|home\.arpa)\.?$/.test(
    hostname,
  );
}
