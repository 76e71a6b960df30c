import * as z from 'zod';
import type { RequestLimits } from '../base/connection';
import { FOREVER_MS } from '../base/signals';
import type { Folder } from './machine';

/** The editor's settings by their whole key, unchecked. */
export interface SettingsSource {
  /** The value in force. */
  get(key: string, folder?: Folder): unknown;
  /** The user's own value, whatever a workspace says. */
  getOwn(key: string): unknown;
  /** The value of each scope. The first is the organisation's, or else the default. */
  getByScope(key: string): readonly unknown[];
}

const names = z
  .union([z.string().transform((name) => [name]), z.array(z.unknown())])
  .transform((list) => list.flatMap((name: unknown) => (typeof name === 'string' ? [name] : [])))
  .catch([]);

/** A value that the settings editor would reject counts as the default. */
const SCHEMAS = {
  requestTimeoutSeconds: z.number().positive().catch(30),
  maxResponseMegabytes: z.number().positive().catch(128),
  idleDisconnectMinutes: z.number().nonnegative().catch(10),
  'attach.tokenBudget': z.number().positive().catch(16_000),
  'attach.target': z.enum(['chat', 'terminal', 'clipboard']).catch('chat'),
  'attach.blockedServers': names,
  'agent.servers': names,
  'tree.sortBy': z.enum(['name', 'priority', 'lastModified', 'server']).catch('name'),
  'tree.audience': z.enum(['all', 'user', 'assistant']).catch('all'),
};
export type SettingName = keyof typeof SCHEMAS;
export type SettingValue<Name extends SettingName> = z.infer<(typeof SCHEMAS)[Name]>;

/** The product's own settings, checked. Each is read at each use, so that a change applies at once. */
export class Settings {
  /** A search asks for the limits several times for each of its thousands of reads. */
  readonly #checked = new Map<SettingName, { readonly raw: unknown; readonly value: unknown }>();

  constructor(private readonly source: SettingsSource) {}

  get<Name extends SettingName>(name: Name): SettingValue<Name> {
    const raw = this.source.get(`mcpResources.${name}`);
    const last = this.#checked.get(name);
    if (last && last.raw === raw) return last.value as SettingValue<Name>;
    const value = SCHEMAS[name].parse(raw);
    this.#checked.set(name, { raw, value });
    return value as SettingValue<Name>;
  }

  get requestLimits(): RequestLimits {
    return {
      timeoutMs: Math.min(this.get('requestTimeoutSeconds') * 1000, FOREVER_MS),
      maxResponseBytes: Math.floor(this.get('maxResponseMegabytes') * 2 ** 20),
    };
  }

  /** Zero keeps idle servers connected. */
  get idleMs(): number {
    return Math.min(this.get('idleDisconnectMinutes') * 60_000, FOREVER_MS);
  }

  /** A workspace can add to the user's list, but not take from it. */
  get blockedServers(): string[] {
    const own = names.parse(this.source.getOwn('mcpResources.attach.blockedServers'));
    return [...own, ...this.get('attach.blockedServers')];
  }

  get agentAccess(): { invited: string[]; blocked: string[] } {
    return { invited: this.get('agent.servers'), blocked: this.blockedServers };
  }
}
