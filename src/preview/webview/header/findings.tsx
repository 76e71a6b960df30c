import type { JSX } from 'preact';
import type { Status } from '../../page-messages';
import { Notice } from '../controls/notice';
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
          <button class="link" onClick={() => act('refresh', item)}>
            Retry
          </button>
        </Notice>
      )}
      {findings.map(({ code, message }) => (
        <Notice level="warning" text={message}>
          {code === 'invalid-encoding' && canChooseEncoding && (
            <button class="link" onClick={() => act('reopenWithEncoding', item)}>
              Reopen with Encoding
            </button>
          )}
          {code === 'base64-in-text' && (
            <button class="link" onClick={() => act('decodeBase64', item)}>
              Decode
            </button>
          )}
        </Notice>
      ))}
    </div>
  );
}
