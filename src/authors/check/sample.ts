import { inSlices } from '../../base/slices';

/** From all over a list, since its neighbours tend to be alike. */
export function spreadOver<T>(all: readonly T[], size: number): readonly T[] {
  if (all.length <= size) return all;
  return Array.from({ length: size }, (_, index) => all[Math.round((index * (all.length - 1)) / (size - 1 || 1))] as T);
}

/** What makes a server take another way through its code: the type, and the form of the URI apart from its numbers. */
function traitsOf(uri: string, mimeType: unknown): unknown[] {
  const [path = '', query] = uri.slice(0, 500).replace(/\d+/g, '0').split('?');
  const segments = path.split('/').filter(Boolean);
  const last = segments.at(-1) ?? '';
  const [scheme] = path.split(':');
  const oddities = [/%/, /\s/, /#/, /[^ -~]/].map((pattern) => pattern.test(path)).join();
  const extension = /\.\w+$/.exec(last)?.[0];
  const names = query?.replace(/=[^&]*/g, '');
  return [scheme, String(mimeType), extension, segments.length, oddities, names, segments[1], segments.at(-2), last];
}

/** One of every kind of resource, the coarsest kinds first, and then others from all over the list. */
export async function sampleOfKinds(
  uris: readonly string[],
  mimeTypeOf: (uri: string) => unknown,
  size: number,
): Promise<readonly string[]> {
  if (uris.length <= size) return uris;
  const examplesByTrait: Map<unknown, string>[] = [];
  await inSlices(0, uris.length, (index) => {
    const uri = uris[index] ?? '';
    for (const [trait, value] of traitsOf(uri, mimeTypeOf(uri)).entries()) {
      const examples = (examplesByTrait[trait] ??= new Map<unknown, string>());
      if (examples.size <= size && !examples.has(value)) examples.set(value, uri);
    }
  });
  // A trait with more values than can be read tells single resources apart, and no kinds.
  const kinds = examplesByTrait.filter((examples) => examples.size <= size).sort((a, b) => a.size - b.size);
  const examples = [...new Set(kinds.flatMap((each) => [...each.values()]))].slice(0, size);
  const isExample = new Set(examples);
  const others = uris.filter((uri) => !isExample.has(uri));
  // The start of the list is an example already.
  return [...examples, ...spreadOver(others, size - examples.length + 1).slice(1)];
}
