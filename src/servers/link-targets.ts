import { oneLine } from '../base/escape';
import { labelOf } from '../base/resource';
import { hostOf } from '../tools/links/link';
import { linkIn, webUrlOf } from '../tools/links/sites';
import { addressLookup, isLookup } from '../tools/lookup-uri';
import type { Server } from './server';
import type { Target } from './target';

/** One way to read what was typed. */
export interface LinkTarget {
  readonly target: Target;
  /** `shop/checkout#41`, or the lookup that would get the address. */
  readonly title: string;
  /** The server's configuration names the link's host, or leaves it at the default which is that host. */
  readonly isSure: boolean;
}

function byAdapter(typed: string, server: Server): LinkTarget[] {
  const link = linkIn(typed);
  if (!link) return [];
  const { name, summary, addresses = [] } = server.session.server;
  const { mention, defaultHost } = link.site;
  const host = hostOf(typed);
  const own = addresses.filter(({ setting }) => mention.test(setting));
  // The API of a site may have a host of its own, below the site's.
  const namesHost = addresses.some(
    ({ url = '' }) => host !== undefined && `.${hostOf(url) ?? ''}`.endsWith(`.${host}`),
  );
  const tools = server.lists.catalog.shown.templates.filter(({ uriTemplate }) => isLookup(uriTemplate));
  const isMentioned = mention.test(`${name}\n${summary}`) || own.length > 0;
  const isAble = tools.length > 0 ? tools.some((tool) => tool.name === link.needs[0]) : isMentioned;
  const namesOther = host !== undefined && own.length > 0 && own.every(({ url }) => url !== undefined);
  if (!isAble || (namesOther && !namesHost)) return [];
  const isSure = host === undefined || namesHost || (own.length === 0 && host === defaultHost && isMentioned);
  // A key becomes its link, which also tells a colleague's server which site is meant.
  const site = host === undefined ? own.find(({ url }) => url)?.url : undefined;
  const uri = site ? `${site.replace(/\/$/, '')}/browse/${typed}` : typed;
  return [{ target: { server, uri, mayRunLookup: true }, title: oneLine(link.name), isSure }];
}

function byLookup(typed: string, server: Server): LinkTarget[] {
  return server.lists.catalog.shown.templates.flatMap((entry) => {
    const uri = addressLookup(entry.uriTemplate, typed);
    return uri ? { target: { server, uri, mayRunLookup: true }, title: oneLine(labelOf(entry)), isSure: false } : [];
  });
}

/**
 * The ways to read a link or an issue's key, and none for other text. It goes by the servers' configuration and by their
 * lists, live or remembered, so it starts nothing. With more than one, the user chooses.
 */
export function linkTargets(text: string, servers: readonly Server[]): LinkTarget[] {
  const typed = text.trim();
  const usable = servers.filter(({ session }) => !session.server.unusable);
  const adapted = usable.flatMap((server) => byAdapter(typed, server));
  const sure = adapted.filter(({ isSure }) => isSure);
  if (sure.length > 0 || !webUrlOf(typed)) return sure;
  return [...adapted, ...usable.flatMap((server) => byLookup(typed, server))];
}
