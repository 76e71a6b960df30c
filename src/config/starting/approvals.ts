import * as z from 'zod';
import { cancelled, Failure } from '../../base/failure';
import { digestOf } from '../../base/json-digest';
import type { ServerConfig } from '../server-configs';
import { StoredValue } from '../../base/store';
import { approvalQuestion, type Candidate } from './approval-question';
import type { Asking, LaunchHost } from './launch-host';
import type { PromptQueue } from './prompt-queue';
import { projectFolder } from './variables';

type Stage = 'definition' | 'env file';

/** What is stored for an approval. */
interface Approval {
  readonly subject: string;
  readonly fingerprint: string;
}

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
    candidate: Candidate,
    stage: Stage,
    asking: Asking,
    neighbours?: () => Promise<Candidate[]>,
  ): Promise<void> {
    if (!needsApproval(candidate.config)) return;
    const approval = await this.#approvalOf(candidate, stage);
    if (await this.#isGiven(approval)) return;
    if (!asking.interactive) {
      throw new Failure('denied', 'This server needs your approval.', { needs: 'approval' });
    }
    await this.promptQueue.take(asking.signal, async () => {
      if (await this.#isGiven(approval)) return;
      const waiting = new Map<Candidate, Approval>();
      for (const other of (await neighbours?.()) ?? []) {
        const theirs = await this.#approvalOf(other, stage);
        if (!(await this.#isGiven(theirs))) waiting.set(other, theirs);
      }
      const answer = await this.host.askApproval(
        approvalQuestion(candidate, [...waiting.keys()], this.host.surroundings()),
      );
      if (!answer) throw cancelled('The server was not approved.');
      const given = answer === 'all' ? [approval, ...waiting.values()] : [approval];
      const entries = Object.fromEntries(given.map(({ subject, fingerprint }) => [subject, fingerprint]));
      await this.#approved.update((approved) => ({ data: { ...approved?.data, ...entries } }));
    });
  }

  forget(): Promise<void> {
    return this.#approved.clear();
  }

  async #approvalOf({ config: { server, entry, folder }, resolution }: Candidate, stage: Stage): Promise<Approval> {
    const project = projectFolder(folder, this.host.surroundings().workspace);
    const subject = digestOf([server.locations[0]?.file, server.name, project?.path, stage]);
    return { subject, fingerprint: await this.fingerprint([subject, resolution, entry.inputs]) };
  }

  async #isGiven({ subject, fingerprint }: Approval): Promise<boolean> {
    return (await this.#approved.read())?.data[subject] === fingerprint;
  }
}
