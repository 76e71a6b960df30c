import { toChip } from './chips';
import { Failure } from '../base/failure';
import type { Attachment } from './attachment-record';
import { bracketedPaste, forPasting, pasteAlterations } from './terminal/paste';
import type { TerminalAgent } from './terminal/terminal-agents';
import type { Settings } from '../config/settings';
import { joined } from './envelope';
import type { Group } from './request';
import type { Destination, Progress, Reviewer } from './destination';
import type { AttachmentHistory } from './history';

/** A terminal in whose foreground an agent was found. */
export interface AgentTerminal {
  readonly agent: TerminalAgent;
  /** Writes only if that agent is in the foreground at that moment, and says whether it was. */
  write(input: string): Promise<boolean>;
}

/** A paste beside the agent's draft. No chips share the prompt, so the budget is that of one action. */
export function terminalDestination(
  terminal: AgentTerminal,
  { history, settings }: { readonly history: AttachmentHistory; readonly settings: Settings },
  {
    reviewer,
    progress,
    group,
  }: { readonly reviewer: Reviewer; readonly progress: Progress; readonly group: Group | undefined },
): Destination<Attachment> {
  const { agent } = terminal;
  return {
    method: 'terminal',
    toChat: true,
    takesImages: false,
    alterations: pasteAlterations(agent),
    reviewer,
    progress,
    budget: () => ({ tokens: settings.get('attach.tokenBudget') }),
    async send(envelopes) {
      const pasted = forPasting(envelopes, agent);
      if (!(await terminal.write(bracketedPaste(joined(pasted))))) {
        throw new Failure('unavailable', `${agent.name} is no longer waiting in its terminal, so nothing was pasted.`);
      }
      const details = { by: 'user', isUnsent: false, pastedInto: agent.name, group: group?.key } as const;
      return history.add(toChip(pasted, [], group?.name), details);
    },
  };
}
