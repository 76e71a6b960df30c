import { BlockList, isIPv4, isIPv6 } from 'node:net';

/** The special-purpose ranges of the IANA registries, with multicast and the reserved block. */
const RESERVED_V4 = [
  '0.0.0.0/8',
  '10.0.0.0/8',
  '100.64.0.0/10',
  '127.0.0.0/8',
  '168.63.129.16/32', // Azure's host agent: public in form only.
  '169.254.0.0/16',
  '172.16.0.0/12',
  '192.0.0.0/24',
  '192.0.2.0/24',
  '192.88.99.0/24',
  '192.168.0.0/16',
  '198.18.0.0/15',
  '198.51.100.0/24',
  '203.0.113.0/24',
  '224.0.0.0/3',
];
const RESERVED_V6 = ['2001::/23', '2001:db8::/32', '2002::/16', '3fff::/20'];
/** NAT64 puts an IPv4 address behind this prefix, and is how a network without IPv4 reaches most of the web. */
const TRANSLATED = '64:ff9b::';

const reserved = rangesOf([
  ...RESERVED_V4,
  ...RESERVED_V6,
  ...RESERVED_V4.map((range) => TRANSLATED + range.replace(/\d+$/, (bits) => String(96 + Number(bits)))),
]);
const routableV6 = rangesOf(['2000::/3', `${TRANSLATED}/96`]);

/** False for loopback, private, link-local and every other address that is not on the open internet. */
export function isPublicAddress(address: string): boolean {
  if (isIPv4(address)) return !reserved.check(address, 'ipv4');
  return isIPv6(address) && routableV6.check(address, 'ipv6') && !reserved.check(address, 'ipv6');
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

function rangesOf(ranges: readonly string[]): BlockList {
  const list = new BlockList();
  for (const range of ranges) {
    const [network = '', bits] = range.split('/');
    list.addSubnet(network, Number(bits), isIPv4(network) ? 'ipv4' : 'ipv6');
  }
  return list;
}
