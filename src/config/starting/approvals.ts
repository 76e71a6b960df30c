import * as z from 'zod';
import { cancelled, Failure } from '../../base/failure';
import { digestOf } from '../../base/json-digest';
import type { ServerConfig } from '../server-configs';
import { StoredValue } from '../../base/store';
import { approvalQuestion } from './approval-question';
import type { Asking, LaunchHost } from './launch-host';
import type { StartableConfig } from './client-values';
import type { Resolution } from './resolution';
import type { PromptQueue } from './prompt-queue';
import { projectFolder } from './variables';

export function needsApproval({ server, entry }: ServerConfig): boolean {
  return server.scope === 'workspace' || (entry?.definition.transport === 'stdio' && entry.definition.sandboxed);
}

/** Remembers, for each server, the fingerprint of what the user last agreed to start. */
export class Approvals {
  readonly #approved: StoredValue<{ data: Record<string, string> }>;

  constructor(
    private readonly host: LaunchHost,
    private readonly promptQueue: PromptQueue,
    private readonly fingerprint: (value: unknown) => Promise<string>,
  ) {
    const schema = z.object({ data: z.record(z.string(), z.string()) });
    this.#approved = new StoredValue(host.store, { area: 'global', key: 'config.approvals', schema });
  }

  /** `stage` keeps apart the two approvals of a server whose env file is known only once its inputs are. */
  async require(
    config: StartableConfig,
    resolution: Resolution,
    stage: 'definition' | 'env file',
    asking: Asking,
  ): Promise<void> {
    if (!needsApproval(config)) return;
    const { server, entry, folder } = config;
    const surroundings = this.host.surroundings();
    const project = projectFolder(folder, surroundings.workspace);
    const subject = digestOf([server.locations[0]?.file, server.name, project?.path, stage]);
    const fingerprint = await this.fingerprint([subject, resolution, entry.inputs]);
    const isApproved = async (): Promise<boolean> => (await this.#approved.read())?.data[subject] === fingerprint;
    if (await isApproved()) return;
    if (!asking.interactive) {
      throw new Failure('denied', 'This server needs your approval.', { needs: 'approval' });
    }
    await this.promptQueue.take(asking.signal, async () => {
      if (await isApproved()) return;
      const agreed = await this.host.askApproval(approvalQuestion(config, resolution, surroundings));
      if (!agreed) throw cancelled('The server was not approved.');
      await this.#approved.update((approved) => ({ data: { ...approved?.data, [subject]: fingerprint } }));
    });
  }

  forget(): Promise<void> {
    return this.#approved.clear();
  }
}
