import type { JSX } from 'preact';
import type { ViewerProps } from './viewer';

export function EmptyViewer({ item: { body } }: ViewerProps): JSX.Element {
  if (body.kind === 'invalid')
    return <p class="message">This item could not be decoded, so there is nothing to show.</p>;
  const isFolder = body.kind === 'text' && body.format === 'directory';
  return <p class="message">{isFolder ? 'This is a folder. It has no content of its own.' : 'This item is empty.'}</p>;
}
