import * as z from 'zod';
import { cancelled, Failure } from '../base/failure';
import { digestOf } from '../base/json-digest';
import type { Ask } from '../base/question';
import { type Store, StoredValue } from '../base/store';
import type { Tool } from '../base/tool';

const MOST_KEPT = 2000;
const FORMAT = { area: 'global', key: 'toolApprovals', schema: z.object({ approved: z.array(z.string()) }) } as const;

export function forgetToolApprovals(store: Store): Promise<void> {
  return StoredValue.at(store, FORMAT).clear();
}

/** The tools without hints that the user has let run, each for one definition of the server and of the tool. */
export class ToolApprovals {
  constructor(
    private readonly store: Store,
    private readonly serverId: string,
  ) {}

  /** `call` is what would be sent, in words. */
  async require(tool: Tool, call: string, ask: Ask | undefined, signal: AbortSignal): Promise<void> {
    const { name, title, description, inputSchema } = tool;
    const digest = digestOf([this.serverId, name, title, description, inputSchema]);
    const approvals = StoredValue.at(this.store, FORMAT);
    if ((await approvals.read())?.approved.includes(digest)) return;
    if (!ask) {
      const message = `The server does not say whether ${name} only reads, so it runs only once you have allowed it in the editor.`;
      throw new Failure('denied', message);
    }
    const { action } = await ask({ mode: 'run', tool: name, message: description ?? '', call }, signal);
    if (action !== 'accept') throw cancelled();
    await approvals.update((stored) => ({ approved: [digest, ...(stored?.approved ?? [])].slice(0, MOST_KEPT) }));
  }
}
