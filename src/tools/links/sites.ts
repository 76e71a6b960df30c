import type { ReadReply, ReadRequest } from '../../base/connection';
import { Failure, messageOf } from '../../base/failure';
import type { ReadingTools } from '../adapter';
import { confluence, ISSUE_KEY, issueLink, jira } from './atlassian';
import { github } from './github';
import { gitlab } from './gitlab';
import { hostOf, type Link, type Site } from './link';

const SITES = [gitlab, github, jira, confluence];

export function webUrlOf(text: string): URL | undefined {
  return /^https?:\/\/\S+$/i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
}

/** What a URI names, if an adapter knows its form. Whether a given server can read it is another matter. */
export function linkIn(uri: string): (Link & { readonly site: Site }) | undefined {
  if (ISSUE_KEY.test(uri)) return { ...issueLink(uri), site: jira };
  const url = webUrlOf(uri);
  for (const site of SITES) {
    const link = url && site.linkAt(url);
    if (link) return { ...link, site };
  }
  return undefined;
}

export async function readLink(link: Link, tools: ReadingTools, request: ReadRequest): Promise<ReadReply> {
  const { uri, signal, isNamed } = request;
  if (!isNamed) throw new Failure('denied', 'A link is read only when the user opens it.');
  const content = await link.read(tools, signal).catch((error: unknown) => {
    const isMissing = /\b404\b|not found|does not exist/i.test(messageOf(error));
    throw isMissing
      ? new Failure('not-found', `${link.name} was not found, or the server may not see it. ${messageOf(error)}`)
      : error;
  });
  const { item, name, related = [] } = content;
  // These may be read on request, so a server must not pass off a lookup as one.
  const links = related.filter((each) => linkIn(each.uri) && [undefined, hostOf(each.uri)].includes(hostOf(uri)));
  const entry = { uri, name, isOnRequest: true, links: links.map((each) => ({ ...each, role: 'related' as const })) };
  return { type: 'contents', items: [item], ttlMs: 0, tool: link.needs[0], entry };
}
