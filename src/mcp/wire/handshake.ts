import * as z from 'zod';
import { hint, icons, sifted } from './hints';

const text = z.string().catch('');
const flag = hint(z.boolean());
const serverInfo = z.object({ name: text, version: text, icons }).catch({ name: '', version: '' });
const offered = (schema: z.ZodObject): z.ZodOptional =>
  z.preprocess((value) => (value === true ? {} : value), hint(schema)).optional();
const capabilities = z
  .object({ resources: offered(z.object({ subscribe: flag, listChanged: flag })), completions: offered(z.object({})) })
  .catch({});

const HANDSHAKES: Readonly<Record<string, z.ZodType<Record<string, unknown>>>> = {
  initialize: z.object({ protocolVersion: text, capabilities, serverInfo }),
  'server/discover': z.object({
    resultType: z.literal('complete').catch('complete'),
    supportedVersions: sifted(z.string()).catch([]),
    capabilities,
    _meta: hint(z.object({ 'io.modelcontextprotocol/serverInfo': serverInfo })),
  }),
};

/**
 * The SDK refuses a whole result for one sloppy field, or never answers for it. So it gets only the fields of a
 * handshake that we use, and every other result without `_meta` and with a `resultType`.
 */
export function mendResult(method: string, result: Readonly<Record<string, unknown>>): Record<string, unknown> {
  return HANDSHAKES[method]?.parse(result) ?? { ...result, _meta: {}, resultType: result.resultType ?? 'complete' };
}
