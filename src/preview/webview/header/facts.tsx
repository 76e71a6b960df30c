import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { revealHidden } from '../../../base/hidden';
import { counted, formatAge, formatBytes, formatTokens } from '../../../base/wording';
import type { ShownContent, Status } from '../../page-messages';
import { Icon, LinkButton, Notice } from '../controls/elements';
import { act, post } from '../host';
import type { ItemSource } from '../item-source';

function LiveState({ status: { live } }: { status: Status }): JSX.Element | null {
  if (live === 'off') return null;
  if (live === 'reconnecting') {
    return (
      <li title="The connection dropped, so this may be out of date">
        <span class="live">
          <Icon name="loading" />
          reconnecting
        </span>
      </li>
    );
  }
  const paused = live === 'paused';
  return (
    <li>
      <button
        class="live"
        title={paused ? 'Resume Updates' : 'Pause Updates'}
        aria-label={paused ? 'paused: resume updates' : 'live: pause updates'}
        onClick={() => act(paused ? 'resume' : 'pause')}
      >
        <Icon name={paused ? 'debugPause' : 'circleFilled'} />
        {live}
      </button>
    </li>
  );
}

function Age({ verb, time }: { verb: string; time: number }): JSX.Element {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const ticking = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(ticking);
  }, []);
  // The first use of a locale takes tens of milliseconds, which the first paint should not wait for.
  const describe = ({ currentTarget }: { currentTarget: HTMLElement }): void => {
    currentTarget.title = new Date(time).toLocaleString();
  };
  const seconds = Math.floor((now - time) / 1000);
  return (
    <li
      onPointerEnter={describe}
    >{`${verb} ${seconds >= 5 && seconds < 60 ? `${seconds} s ago` : formatAge(time)}`}</li>
  );
}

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

export function Facts({ screen, index }: { screen: ShownContent; index: number }): JSX.Element {
  const { items, readAt, fromWeb, status } = screen;
  const item = items[index];
  const tokens = status.items[index]?.tokens;
  const { audience = [], priority, lastModified } = item?.annotations ?? {};
  const verb = fromWeb ? 'fetched from the web' : 'read';
  return (
    <ul class="facts">
      {item?.mimeType && <li>{revealHidden(item.mimeType)}</li>}
      {item && <li title={counted(item.size, 'byte')}>{formatBytes(item.size)}</li>}
      {item?.changes.map((change) => (
        <li>{change}</li>
      ))}
      {tokens !== undefined && <li title="An estimate: each model counts in its own way">{formatTokens(tokens)}</li>}
      <Age verb={status.buttons ? 'made' : verb} time={readAt} />
      <LiveState status={status} />
      {audience.length > 0 && <li title="Whom the server means it for">for {audience.join(', ')}</li>}
      {priority !== undefined && (
        <li title="From 0 to 1, as the server rates it">priority {Number(priority.toFixed(2))}</li>
      )}
      {lastModified !== undefined && (
        <li title={new Date(lastModified).toLocaleString()}>
          modified {new Date(lastModified).toLocaleDateString('en-US', { dateStyle: 'medium' })}
        </li>
      )}
      {status.hasMeta && (
        <li>
          <LinkButton label="_meta" title="Show what the server attached to it" onClick={() => act('showMeta')} />
        </li>
      )}
    </ul>
  );
}

export function Findings({ status, item }: { status: Status; item: ItemSource | undefined }): JSX.Element {
  const findings = [...status.findings, ...(status.items[item?.index ?? 0]?.findings ?? [])];
  return (
    <div class="findings" role="status" tabIndex={findings.length > 3 ? 0 : undefined}>
      {status.refreshFailure !== undefined && (
        <Notice level="error" text={`Could not refresh, so this is the last version read. ${status.refreshFailure}`}>
          <LinkButton label="Retry" onClick={() => act('refresh', item?.index)} />
        </Notice>
      )}
      {findings.map(({ code, message }) => (
        <Notice level="warning" text={message}>
          {code === 'invalid-encoding' && item?.body.canChooseEncoding && (
            <LinkButton label="Reopen with Encoding" onClick={() => act('reopenWithEncoding', item.index)} />
          )}
          {code === 'base64-in-text' && <LinkButton label="Decode" onClick={() => act('decodeBase64', item?.index)} />}
        </Notice>
      ))}
    </div>
  );
}
