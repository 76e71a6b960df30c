import type { JSX } from 'preact';
import type { Status } from '../../page-messages';
import { LinkButton } from '../controls/elements';
import { act, post } from '../host';

/** What an adapter names beside the resource. */
export function Links({ status: { links = [], canAttach } }: { status: Status }): JSX.Element | null {
  const buttons = (isRelated: boolean): JSX.Element[] =>
    links.flatMap(({ name, role }, index) =>
      (role === 'related') === isRelated ? (
        <LinkButton label={name} onClick={() => post({ type: 'namedLink', index })} />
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
        <LinkButton label="Attach with Related" onClick={() => act('attachWithRelated')} />
      )}
      {related.length > 0 && <span>Related:</span>}
      {related}
    </nav>
  );
}
