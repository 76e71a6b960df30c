import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { revealHidden } from '../../../base/hidden';
import { Progress } from '../controls/elements';
import { useLoaded } from '../hooks';
import { remember, remembered } from '../state';
import { TableViewer } from './table-viewer';
import type { ViewerProps } from './viewer';

/** One sheet at a time, with the others below it as in a spreadsheet. */
export function WorkbookViewer(viewer: ViewerProps): JSX.Element {
  const { item, onFailure } = viewer;
  const sheets = (item.body.kind === 'text' ? item.body.sheets : undefined) ?? [];
  const [wanted, setWanted] = useState(remembered().sheet ?? 0);
  const index = Math.min(wanted, sheets.length - 1);
  const sheet = useLoaded(() => item.derive({ type: 'sheet', index }, sheets[index]?.start), [item, index], onFailure);
  const choose = (chosen: number): void => {
    remember({ sheet: chosen });
    setWanted(chosen);
  };
  if (!sheet) return <Progress label="Loading the sheet" />;
  return (
    <>
      {sheet.body.length > 0 ? (
        <TableViewer key={JSON.stringify(sheet.derived)} {...viewer} item={sheet} />
      ) : (
        <p class="message">This sheet is empty.</p>
      )}
      <div class="sheets" role="group" aria-label="Sheets">
        {sheets.map(({ name }, each) => (
          <button aria-pressed={each === index} onClick={() => choose(each)}>
            {revealHidden(name)}
          </button>
        ))}
      </div>
    </>
  );
}
