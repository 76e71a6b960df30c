import { setTimeout as sleep } from 'node:timers/promises';
import type { RequestLimits, Subscription } from '../../base/connection';
import { Failure, messageOf } from '../../base/failure';
import type { Message } from '../wire/messages';
import type { Frame } from './framing';

export type OpenStream = Pick<Subscription, 'ended'>;

/** Carries messages to one server. It knows nothing of what they mean. */
export interface Channel {
  readonly kind: 'stdio' | 'http' | 'sse';
  /** Rejects when no reply can come. `signal` says that none is wanted any more. */
  send(message: Message, signal?: AbortSignal): Promise<void>;
  /** Where notifications need a stream of their own: opens it. Undefined when the server has none. */
  openNotifications?(): Promise<OpenStream | undefined>;
  close(): Promise<void>;
}

export interface ChannelHost {
  readonly limits: () => RequestLimits;
  readonly maxBytes: () => number;
  readonly log: (line: string) => void;
  /** For what came on the stream of one request. */
  readonly parse: (text: string, method?: string) => Message[];
  readonly receive: (message: Message) => void;
  /** Takes what came on a stream that several requests share. */
  readonly receiveFrame: (frame: Frame) => void;
  /** Hears that nothing can be carried any more. */
  readonly broken: (failure: Failure) => void;
}

/** The reply was lost on the way, so the same request may succeed if it is sent again. */
export class Interruption extends Failure {
  constructor(cause?: unknown) {
    super('unavailable', 'The connection broke before the reply was complete. Try again.', { cause });
  }
}

const INITIALIZED_PATIENCE_MS = 2000;

/** Never fails: gateways choke on the empty answer to this notification, and the server behind works all the same. */
export async function announceInitialized(send: Channel['send'], log: ChannelHost['log']): Promise<void> {
  const method = 'notifications/initialized';
  const sent = send({ method }).catch((error: unknown) => log(`${method}: ${messageOf(error)}`));
  await Promise.race([sent, sleep(INITIALIZED_PATIENCE_MS, undefined, { ref: false })]);
}
