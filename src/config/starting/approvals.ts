import * as z from 'zod';
import { cancelled, Failure } from '../../base/failure';
import { digestOf } from '../../base/json-digest';
import type { ServerConfig } from '../server-configs';
import { StoredValue } from '../../base/store';
import { approvalQuestion, type Candidate, describeTogether } from './approval-question';
import type { Asking, LaunchHost, PromptQueue } from './launch-host';
import { projectFolder } from './variables';

type Stage = 'definition' | 'env file';

/** What is stored for an approval. */
interface Approval {
  readonly subject: string;
  readonly fingerprint: string;
}

/** Servers that another dialog can show, so that the user is asked once. */
export interface PendingApproval {
  readonly detail: string;
  /** Approves what `detail` shows, and nothing that has changed since. */
  give(): Promise<void>;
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
      const waiting = await this.#waiting((await neighbours?.()) ?? [], stage);
      const answer = await this.host.askApproval(
        approvalQuestion(candidate, [...waiting.keys()], this.host.surroundings()),
      );
      if (!answer) throw cancelled('The server was not approved.');
      await this.#give(answer === 'all' ? [approval, ...waiting.values()] : [approval]);
    });
  }

  /** Undefined where none of them waits, or they need dialogs of their own. */
  async pending(candidates: readonly Candidate[]): Promise<PendingApproval | undefined> {
    const waiting = await this.#waiting(candidates, 'definition');
    const detail = waiting.size > 0 ? describeTogether([...waiting.keys()], this.host.surroundings()) : undefined;
    return detail === undefined ? undefined : { detail, give: () => this.#give([...waiting.values()]) };
  }

  forget(): Promise<void> {
    return this.#approved.clear();
  }

  async #waiting(candidates: readonly Candidate[], stage: Stage): Promise<Map<Candidate, Approval>> {
    const waiting = new Map<Candidate, Approval>();
    for (const candidate of candidates.filter(({ config }) => needsApproval(config))) {
      const approval = await this.#approvalOf(candidate, stage);
      if (!(await this.#isGiven(approval))) waiting.set(candidate, approval);
    }
    return waiting;
  }

  async #give(given: readonly Approval[]): Promise<void> {
    const entries = Object.fromEntries(given.map(({ subject, fingerprint }) => [subject, fingerprint]));
    await this.#approved.update((approved) => ({ data: { ...approved?.data, ...entries } }));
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
