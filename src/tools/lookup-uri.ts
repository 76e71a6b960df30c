import { attempt, Failure } from '../base/failure';

const SCHEME = 'mcp-tool:';

/** A lookup as its URI spells it: the values are still text. */
export interface FilledLookup {
  readonly tool: string;
  readonly texts: ReadonlyMap<string, string>;
}

/** Also true of the template of one. */
export function isLookup(uri: string): boolean {
  return uri.startsWith(SCHEME);
}

/** A name as it stands in a URI, and as the variable of a template. */
function encodedName(name: string): string {
  const escape = (character: string): string => `%${character.charCodeAt(0).toString(16).toUpperCase()}`;
  return encodeURIComponent(name.toWellFormed()).replace(/^\.|[!'()*~]/g, escape);
}

/** `mcp-tool:find?query={query}{&limit,closed}` */
export function lookupTemplate(tool: string, required: readonly string[], optional: readonly string[]): string {
  const pairs = required.map(encodedName).map((name) => `${name}={${name}}`);
  const query = pairs.length > 0 ? `?${pairs.join('&')}` : '';
  const rest = optional.length > 0 ? `{${query ? '&' : '?'}${optional.map(encodedName).join(',')}}` : '';
  return SCHEME + encodedName(tool) + query + rest;
}

export function lookupUri(tool: string, values: Readonly<Record<string, string>>): string {
  const pairs = Object.entries(values).map(([name, text]) => `${encodedName(name)}=${encodedName(text)}`);
  return `${SCHEME}${encodedName(tool)}?${pairs.join('&')}`;
}

/** The lookup filled with `address`, if that is what its one required value is. */
export function addressLookup(template: string, address: string): string | undefined {
  const [, start, name = ''] = /^([^?{]+\?([^={]+)=)\{[^}]+\}(?:\{&[^}]+\})?$/.exec(template) ?? [];
  const isAddress =
    /(?:^|[_.-])(?:ur[li]|link|href)s?$|^address$/i.test(name) || /[a-z](?:Ur[li]|UR[LI]|Link)s?$/.test(name);
  // A list of addresses would be split at a comma.
  const value = name.endsWith('s') && name !== 'address' ? JSON.stringify([address]) : address;
  return start && isLookup(template) && isAddress ? start + encodedName(value) : undefined;
}

function malformed(fault: string): Failure {
  return new Failure('invalid-argument', `This lookup ${fault}. It is written ${SCHEME}NAME?ARG=VALUE&ARG=VALUE.`);
}

function decoded(text: string): string {
  const value = attempt(() => decodeURIComponent(text));
  if (value === undefined) throw malformed('has a "%" that starts no escape: write it as %25');
  return value;
}

export function parseLookup(uri: string): FilledLookup {
  if (uri.includes('#')) throw malformed('has a "#": write it as %23');
  const [, tool = '', query = ''] = /^([^?]*)\??([^]*)/.exec(uri.slice(SCHEME.length)) ?? [];
  const texts = new Map<string, string>();
  for (const pair of query.split('&').filter(Boolean)) {
    const [, name, text] = /^([^=]+)=([^]*)/.exec(pair) ?? [];
    if (name === undefined || text === undefined) throw malformed('has a part that is not ARG=VALUE');
    if (texts.has(decoded(name))) throw malformed('gives one value twice');
    texts.set(decoded(name), decoded(text));
  }
  return { tool: decoded(tool), texts };
}

/** `find_tickets: query = "refund", limit = "5"`. Undefined for any other URI, and for a lookup that cannot run. */
export function describeLookup(uri: string): string | undefined {
  const lookup = isLookup(uri) && attempt(() => parseLookup(uri));
  if (!lookup) return undefined;
  const values = [...lookup.texts].map(([name, text]) => `${name} = ${JSON.stringify(text)}`);
  return values.length > 0 ? `${lookup.tool}: ${values.join(', ')}` : lookup.tool;
}
