import {
  acceptedContent,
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
import { stateCodec, verifiedState } from './request-state';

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

/** What depends on one user's answer must be neither kept nor shared. */
function settings(values: object): ReadResourceResult {
  return { contents: jsonContents(SETTINGS.uri, values), ttlMs: 0, cacheScope: 'private' };
}

export async function readSettings(context: ServerContext): Promise<ReadResourceResult | InputRequiredResult> {
  const { inputResponses } = context.mcpReq;
  const response = inputResponse(inputResponses, 'environment');
  if (!verifiedState(context) || response.kind !== 'elicit') {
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
