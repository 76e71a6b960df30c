import type { JSX } from 'preact';
import { counted } from '../../../base/wording';
import type { PageAction, Status } from '../../page-messages';
import { Icon, IconButton } from '../controls/elements';
import { Menu, type MenuEntry } from '../controls/menu';
import { act, post } from '../host';
import type { ItemSource } from '../item-source';

interface Props {
  readonly status: Status;
  /** Undefined when the read has no items. */
  readonly item: ItemSource | undefined;
  readonly attachSelection: (() => void) | undefined;
}

export function Actions({ status, item, attachSelection }: Props): JSX.Element {
  const entry = (label: string, action: PageAction, applies = true): MenuEntry[] =>
    applies ? [{ label, run: () => act(action, item?.index) }] : [];
  const isText = item !== undefined && (item.body.kind === 'text' || item.body.isConverted);
  const hasBytes = item !== undefined && item.body.kind !== 'invalid';
  const canAttach = status.canAttach === true && item !== undefined;
  if (status.buttons) {
    const entries = [...entry('Copy Content', 'copyContent', isText), ...entry('Save As…', 'saveAs', hasBytes)];
    return (
      <div class="actions">
        {status.buttons.map((label) => (
          <button class="button secondary" onClick={() => post({ type: 'button', label })}>
            {label}
          </button>
        ))}
        <Menu groups={[entries]} />
      </div>
    );
  }
  return (
    <div class="actions">
      {attachSelection && (
        <button class="button secondary" onClick={attachSelection}>
          Attach Selection
        </button>
      )}
      {canAttach && (
        <button
          class="button"
          title={status.items.length > 1 ? `Attach All ${counted(status.items.length, 'Item')}` : 'Attach'}
          aria-label="Attach"
          onClick={() => act('attach', item.index)}
        >
          <Icon name="attach" />
          <span class="spare">Attach</span>
        </button>
      )}
      <IconButton icon="refresh" label="Refresh" onClick={() => act('refresh', item?.index)} />
      {isText && canAttach && (
        <IconButton icon="goToFile" label="Open in Editor" onClick={() => act('openInEditor', item.index)} />
      )}
      <Menu
        groups={[
          [...entry('Attach To…', 'attachTo', canAttach), ...entry('Add to Set…', 'addToSet'), ...entry('Pin', 'pin')],
          [
            ...entry('Keep Open', 'keepOpen', !status.kept),
            ...entry('Edit Values…', 'editValues', status.canEditValues ?? false),
            ...entry('Reopen with Encoding…', 'reopenWithEncoding', item?.body.canChooseEncoding ?? false),
          ],
          [
            ...entry('Copy Content', 'copyContent', isText),
            ...entry('Copy with Provenance', 'copyWithProvenance', canAttach),
            ...entry('Copy URI', 'copyUri'),
            ...entry('Save As…', 'saveAs', hasBytes),
          ],
          [
            ...entry('Compare with Previous Version', 'comparePrevious', status.canCompare ?? false),
            ...entry('Compare With…', 'compareOther', isText),
          ],
          entry('Show Log', 'showLog'),
        ]}
      />
    </div>
  );
}
