import { throttle } from '../../base/throttle';
import type { BareConnection, Page, Subscription } from '../../base/connection';
import { toFailure } from '../../base/failure';
import type { Recorder, TraceEvent } from './trace';

const NOTIFICATION_REST_MS = 250;

/** Records `event` with the latency and the outcome of `work`. */
export async function timed<T>(
  record: Recorder,
  event: TraceEvent,
  work: () => Promise<T>,
  describe: (result: T) => Partial<TraceEvent> = () => ({}),
): Promise<T> {
  const start = performance.now();
  try {
    const result = await work();
    record({ ...event, latencyMs: performance.now() - start, ...describe(result) });
    return result;
  } catch (error) {
    record({ ...event, latencyMs: performance.now() - start, failure: toFailure(error).kind });
    throw error;
  }
}

function pages<Entry>(
  record: Recorder,
  method: string,
  list: (cursor: string | undefined, signal: AbortSignal) => Promise<Page<Entry>>,
): typeof list {
  let page = 0;
  return (cursor, signal) => {
    page = cursor === undefined ? 1 : page + 1;
    return timed(
      record,
      { method, page },
      () => list(cursor, signal),
      ({ entries }) => ({ entries: entries.length }),
    );
  };
}

async function subscribed(
  record: Recorder,
  { method, uri }: TraceEvent,
  subscribe: (note: () => void) => Promise<Subscription | undefined>,
): Promise<Subscription | undefined> {
  let id: string | undefined = undefined;
  let notifications = 0;
  // A storm must not flood the trace: those that come together share a record.
  const flush = throttle(NOTIFICATION_REST_MS, () => {
    record({ method, uri, subscription: id, notifications });
    notifications = 0;
  });
  const note = (): void => {
    notifications++;
    flush();
  };
  const subscription = await timed(
    record,
    { method: 'subscribe', uri },
    () => subscribe(note),
    (result) => ({ subscription: result?.id }),
  );
  id = subscription?.id;
  void subscription?.ended.then(() => record({ method: 'subscription/ended', uri, subscription: id }));
  return subscription;
}

/** Opens a connection whose requests are recorded. Reads are left to the reader, which knows cache and verdict. */
export async function traced(record: Recorder, open: () => Promise<BareConnection>): Promise<BareConnection> {
  const inner = await timed(record, { method: 'connect' }, open);
  return {
    info: inner.info,
    raw: inner.raw,
    ended: inner.ended,
    close: () => inner.close(),
    read: (request) => inner.read(request),
    listResources: pages(record, 'resources/list', (cursor, signal) => inner.listResources(cursor, signal)),
    listTemplates: pages(record, 'resources/templates/list', (cursor, signal) => inner.listTemplates(cursor, signal)),
    listTools: pages(record, 'tools/list', (cursor, signal) => inner.listTools(cursor, signal)),
    callTool: (request) =>
      timed(record, { method: 'tools/call', uri: request.tool.name }, () => inner.callTool(request)),
    listSkills: pages(record, 'skills/list', (cursor, signal) => inner.listSkills(cursor, signal)),
    getSkill: (uri, signal) => timed(record, { method: 'skills/get', uri }, () => inner.getSkill(uri, signal)),
    listDirectory: (uri, cursor, signal) =>
      timed(record, { method: 'resources/directory/read', uri }, () => inner.listDirectory(uri, cursor, signal)),
    complete: (request) =>
      timed(record, { method: 'completion/complete', uri: request.uriTemplate }, () => inner.complete(request)),
    watchResource: (uri, onUpdate) =>
      subscribed(record, { method: 'notifications/resources/updated', uri }, (note) =>
        inner.watchResource(uri, (updated) => {
          note();
          onUpdate(updated);
        }),
      ),
    watchLists: (onChange) =>
      subscribed(record, { method: 'notifications/resources/list_changed' }, (note) =>
        inner.watchLists(() => {
          note();
          onChange();
        }),
      ),
  };
}
