import { useEffect } from 'preact/hooks';
import { useLoaded } from '../hooks';
import type { ViewerProps } from './viewer';

/** An address for the item's bytes, for an element that shows them and runs nothing. */
export function useBlobUrl({ item, onFailure }: ViewerProps): string | undefined {
  const url = useLoaded(
    async (signal) => {
      const blob = await item.blob(signal);
      signal.throwIfAborted();
      return URL.createObjectURL(blob);
    },
    [item],
    onFailure,
  );
  useEffect(() => (url === undefined ? undefined : () => URL.revokeObjectURL(url)), [url]);
  return url;
}
