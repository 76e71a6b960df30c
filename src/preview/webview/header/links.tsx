import type { JSX } from 'preact';
import type { Status } from '../../page-messages';
import { act, post } from '../host';

/** What an adapter names beside the resource. */
export function Links({ status: { links = [], canAttach } }: { status: Status }): JSX.Element | null {
  const buttons = (isRelated: boolean): JSX.Element[] =>
    links.flatMap(({ name, role }, index) =>
      (role === 'related') === isRelated ? (
        <button class="link" onClick={() => post({ type: 'namedLink', index })}>
          {name}
        </button>
      ) : (
        []
      ),
    );
  const related = buttons(true);
  if (links.length === 0) return null;
  return (
    <nav class="links" aria-label="Related resources">
      {buttons(false)}
      {related.length > 0 && canAttach && (
        <button class="link" onClick={() => act('attachWithRelated')}>
          Attach with Related
        </button>
      )}
      {related.length > 0 && <span>Related:</span>}
      {related}
    </nav>
  );
}
