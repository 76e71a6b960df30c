import type { ValidatedContent } from '../../core/content/validated-content';
import { oneLine, plainLabel } from '../../core/model/escape';
import { Failure } from '../../core/model/failure';
import { formatBytes } from '../../core/model/wording';
import type { Server } from '../../core/servers/server';
import { whileShowingProgress } from '../ui/progress';
import { choose } from '../ui/quick-input';
import { pickResource } from '../search/picker';
import type { App } from '../../app/app';
import { contentOf, type Target, titleOfTarget } from '../../app/target';
import { documentOf, type Documents, type Side, titleOfSide } from './documents';

const timeOf = ({ origin }: ValidatedContent): string => new Date(origin.readAt).toLocaleTimeString();

type Version = Pick<Side, 'server' | 'content'>;

/** Of several items, the chosen one; else the first that differs. */
function sidesOf(before: Version, after: Version, chosen: number | undefined): [Side, Side] {
  const pairs = before.content.items.flatMap((item, index): [Side, Side][] => {
    const sameAddress = after.content.items.filter(({ uri }) => uri === item.uri);
    const other = sameAddress.length === 1 ? sameAddress[0] : after.content.items[index];
    return other
      ? [
          [
            { ...before, item },
            { ...after, item: other },
          ],
        ]
      : [];
  });
  const differs = ([a, b]: [Side, Side]): boolean =>
    a.item.kind === 'text' && b.item.kind === 'text' ? a.item.text !== b.item.text : a.item.size !== b.item.size;
  const sides = (chosen === undefined ? pairs.find(differs) : pairs[chosen]) ?? pairs[0];
  if (!sides) throw new Failure('not-found', 'One of the two has no content to compare.');
  return sides;
}

export async function showComparison(
  documents: Documents,
  before: Version,
  after: Version,
  item?: number,
): Promise<void> {
  const [left, right] = sidesOf(before, after, item);
  const isSameServer = left.server === right.server;
  const isSameUri = left.content.ref.uri === right.content.ref.uri;
  const nameOf = (side: Side): string => {
    const server = side.server.session.server.name;
    if (isSameUri) return isSameServer ? timeOf(side.content) : server;
    return isSameServer ? titleOfSide(side) : `${server} · ${titleOfSide(side)}`;
  };
  const names = `${nameOf(left)} ↔ ${nameOf(right)}`;
  const title = oneLine(isSameUri ? `${titleOfSide(right)} (${names})` : names);
  await documents.compare(await documentOf(left), await documentOf(right), title);
}

export async function comparePrevious(documents: Documents, target: Target): Promise<void> {
  const content = await whileShowingProgress('Reading', (signal) => contentOf(target, signal, true));
  const [previous] = target.server.cache.bodies.before(content);
  if (!previous) {
    throw new Failure('not-found', `No different version of ${titleOfTarget(target)} has been read in this window.`);
  }
  await showComparison(documents, { server: target.server, content: previous }, { server: target.server, content });
}

async function pickOther(app: App, target: Target): Promise<Target> {
  const title = `Compare ${titleOfTarget(target)} with`;
  const others = (await app.registry.all()).filter(
    (server) => server !== target.server && !server.session.server.blocked,
  );
  const lists = ({ lists }: Server): number => Number(lists.catalog.resources.find(target.uri) !== undefined);
  const earlier = target.content ? target.server.cache.bodies.before(target.content) : [];
  const other = await choose<Target | undefined>(
    [
      ...others
        .toSorted((a, b) => lists(b) - lists(a))
        .map((server) => ({
          label: `$(server) ${plainLabel(server.session.server.name)}`,
          description: 'the same URI on this server',
          value: { server, uri: target.uri },
        })),
      ...earlier.map((content) => ({
        label: `$(history) ${timeOf(content)}`,
        description: `an earlier version, ${formatBytes(content.size)}`,
        value: { ...target, content },
      })),
      { label: '$(search) Another resource…', value: undefined },
    ],
    { title },
  );
  return other ?? pickResource(app, { title });
}

export async function compare(app: App, documents: Documents, target: Target, given?: Target): Promise<void> {
  const other = given ?? (await pickOther(app, target));
  const version = async (each: Target, signal: AbortSignal): Promise<Version> => ({
    server: each.server,
    content: await contentOf(each, signal),
  });
  const [own, theirs] = await whileShowingProgress(
    'Reading',
    async (signal) => [await version(target, signal), await version(other, signal)] as const,
  );
  const isEarlier = other.server === target.server && other.uri === target.uri;
  await showComparison(documents, isEarlier ? theirs : own, isEarlier ? own : theirs, target.item);
}
