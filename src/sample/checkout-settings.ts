import { randomBytes } from 'node:crypto';
import {
  acceptedContent,
  createRequestStateCodec,
  inputRequired,
  inputResponse,
  ProtocolError,
  ProtocolErrorCode,
  type InputRequiredResult,
  type ReadResourceResult,
  type Resource,
  type ServerContext,
} from '@modelcontextprotocol/server';
import * as z from 'zod';
import { JSON_TYPE, jsonContents } from './json-contents';

export const SETTINGS: Resource = {
  uri: 'config://checkout-settings.json',
  name: 'checkout-settings.json',
  title: 'Checkout settings',
  description: 'Asks which environment you mean before it answers.',
  mimeType: JSON_TYPE,
};

const Answer = z.object({ environment: z.enum(['staging', 'production']).meta({ title: 'Environment' }) });

const SHARED = { currency: 'EUR', basketLifetimeMinutes: 90, freeShippingFrom: 45 };
const BY_ENVIRONMENT = {
  staging: { replicas: 2, paymentMode: 'test', paymentTimeoutSeconds: 20, giftWrapping: true },
  production: { replicas: 8, paymentMode: 'live', paymentTimeoutSeconds: 8, giftWrapping: false },
};

/** Signs the state that a client carries between the rounds of a read. One process serves them all, so its key is random. */
export const stateCodec = createRequestStateCodec<{ uri: string }>({ key: randomBytes(32), ttlSeconds: 600 });

/** The SDK has already checked the state's signature and age. */
export function requireStateFor(uri: string, context: ServerContext): void {
  const state = context.mcpReq.requestState<{ uri: string }>();
  if (state && state.uri !== uri) {
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, 'This requestState was issued for another resource.');
  }
}

/** What depends on one user's answer must be neither kept nor shared. */
function settings(values: object): ReadResourceResult {
  return { contents: jsonContents(SETTINGS.uri, values), ttlMs: 0, cacheScope: 'private' };
}

export async function readSettings(context: ServerContext): Promise<ReadResourceResult | InputRequiredResult> {
  const { inputResponses } = context.mcpReq;
  const response = inputResponse(inputResponses, 'environment');
  if (!context.mcpReq.requestState() || response.kind !== 'elicit') {
    const message = 'Which environment do you want the checkout settings of?';
    return inputRequired({
      inputRequests: { environment: inputRequired.elicit({ message, requestedSchema: Answer }) },
      requestState: await stateCodec.mint({ uri: SETTINGS.uri }),
    });
  }
  if (response.action !== 'accept') return settings({ environment: null, ...SHARED });

  const answer = acceptedContent(inputResponses, 'environment', Answer);
  if (!answer) throw new ProtocolError(ProtocolErrorCode.InvalidParams, 'The environment is staging or production.');
  return settings({ ...answer, ...SHARED, ...BY_ENVIRONMENT[answer.environment] });
}
