import { type Chip, toChip } from './chips';
import { Failure } from '../base/failure';
import type { Attachment } from './attachment-record';
import { bracketedPaste, forPasting, pasteAlterations } from './terminal/paste';
import type { TerminalAgent } from './terminal/terminal-agents';
import { joined } from './envelope';
import { CHUNK_BYTES } from './chunks';
import { contentsOf } from './contents';
import { omissionNotes } from './news';
import type { Action, Destination } from './destination';
import type { AttachmentHistory } from './history';

/** A terminal in whose foreground an agent was found. */
export interface AgentTerminal {
  readonly agent: TerminalAgent;
  /** On Windows a paste may reach the agent as keys, so that each line end would send a prompt. */
  readonly pastesAsKeys?: boolean;
  /** Writes only if that agent is in the foreground at that moment, and says whether it was. */
  write(input: string): Promise<boolean>;
}

/** A paste beside the agent's draft. It arrives whole, so only a file that stands for it is made of chunks. */
export function terminalDestination(
  terminal: AgentTerminal,
  history: AttachmentHistory,
  { group, ...action }: Action,
): Destination<Attachment> {
  const { agent, pastesAsKeys } = terminal;
  if (pastesAsKeys && agent.readsOnlyItsFolder) {
    const remedy = 'Choose Use with Other Agents on the server or the set, so that it can read for itself.';
    throw new Failure('unavailable', `On Windows, ${agent.name} takes no paste of several lines. ${remedy}`);
  }
  /** One line. The file's name is fixed, since an agent or a shell could act on one from a server. */
  const pointerTo = async (chip: Chip): Promise<string> => {
    const { file } = await history.snapshots.write({ ...chip, name: 'resources.txt' });
    return `1) Read all of "${history.snapshots.pathOf(file)}", which holds the MCP resources that I attached. `;
  };
  return {
    ...action,
    method: 'terminal',
    toChat: true,
    alterations: pastesAsKeys ? [] : pasteAlterations(agent),
    chunkBytes: pastesAsKeys ? CHUNK_BYTES : undefined,
    async send(envelopes, leftOut) {
      const pasted = pastesAsKeys ? envelopes : forPasting(envelopes, agent);
      const head = pastesAsKeys ? contentsOf(envelopes, omissionNotes(leftOut)) : '';
      const chip = toChip(pasted, { head, groupName: group?.name });
      if (!(await terminal.write(bracketedPaste(pastesAsKeys ? await pointerTo(chip) : joined(pasted))))) {
        throw new Failure('unavailable', `${agent.name} is no longer waiting in its terminal, so nothing was pasted.`);
      }
      const details = { by: 'user', isUnsent: false, pastedInto: agent.name, group: group?.key } as const;
      return history.add(chip, details);
    },
  };
}
