import type { JSX } from 'preact';

/** The editor's thin bar. It appears only if the wait lasts. */
export function Progress({ label }: { label: string }): JSX.Element {
  return <div class="progress" role="progressbar" aria-label={label} />;
}
