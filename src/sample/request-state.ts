import { randomBytes } from 'node:crypto';
import {
  createRequestStateCodec,
  ProtocolError,
  ProtocolErrorCode,
  type ServerContext,
} from '@modelcontextprotocol/server';

interface ReadState {
  readonly uri: string;
}

/** Signs the state that a client carries between the rounds of a read. One process serves them all, so its key is random. */
export const stateCodec = createRequestStateCodec<ReadState>({ key: randomBytes(32), ttlSeconds: 600 });

/** The state of this request, whose signature and age the SDK has already checked. */
export function verifiedState(context: ServerContext): ReadState | undefined {
  return context.mcpReq.requestState<ReadState>();
}

export function requireStateFor(uri: string, context: ServerContext): void {
  const state = verifiedState(context);
  if (state && state.uri !== uri) {
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, 'This requestState was issued for another resource.');
  }
}
