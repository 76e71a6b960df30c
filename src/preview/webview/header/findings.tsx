import type { JSX } from 'preact';
import type { Status } from '../../page-messages';
import { LinkButton, Notice } from '../controls/elements';
import { act } from '../host';

interface Props {
  readonly status: Status;
  readonly item: number;
  readonly canChooseEncoding: boolean;
}

export function Findings({ status, item, canChooseEncoding }: Props): JSX.Element {
  const findings = [...status.findings, ...(status.items[item]?.findings ?? [])];
  return (
    <div class="findings" role="status" tabIndex={findings.length > 3 ? 0 : undefined}>
      {status.refreshFailure !== undefined && (
        <Notice level="error" text={`Could not refresh, so this is the last version read. ${status.refreshFailure}`}>
          <LinkButton label="Retry" onClick={() => act('refresh', item)} />
        </Notice>
      )}
      {findings.map(({ code, message }) => (
        <Notice level="warning" text={message}>
          {code === 'invalid-encoding' && canChooseEncoding && (
            <LinkButton label="Reopen with Encoding" onClick={() => act('reopenWithEncoding', item)} />
          )}
          {code === 'base64-in-text' && <LinkButton label="Decode" onClick={() => act('decodeBase64', item)} />}
        </Notice>
      ))}
    </div>
  );
}
