import * as vscode from 'vscode';
import type { ContextSet } from '../set-library';
import type { SetUser } from '../set-reader';
import { oneLine, plainMessage } from '../../base/escape';
import { SET_LIMITS, type SetMember } from '../set-file';
import { openAtLine } from '../../editor/open-file';
import { whileShowingProgress } from '../../editor/progress';

/** Whole, so that nothing in an item is out of sight. */
function spelledOut({ uri, section, prefix }: SetMember): string {
  const what = prefix === undefined ? [uri, section].filter(Boolean).join(' § ') : `everything under ${prefix}`;
  return oneLine(what, 3 * SET_LIMITS.textLength);
}

function describe({ items, servers }: ContextSet): string {
  const groups = [...servers].map(([name, server]) => {
    const members = items.flatMap(({ member }) => (member?.server === name ? `• ${spelledOut(member)}` : []));
    const origin = server ? server.session.server.source : 'not configured here';
    return [`${oneLine(name)} (${oneLine(origin)})`, ...members].join('\n');
  });
  return groups.join('\n\n');
}

/** `verb` says what follows the approval. */
export function setUser(verb: 'Attach' | 'Read'): SetUser {
  return {
    isForModel: verb === 'Attach',
    progress: whileShowingProgress,
    async approve(set) {
      const pressed = await vscode.window.showWarningMessage(
        plainMessage(`${verb} the set "${set.name.replaceAll('"', "'")}"?`),
        {
          modal: true,
          detail: `This workspace’s file asks to read the following from your servers.\n\n${describe(set)}`,
        },
        verb,
        'Open File',
      );
      if (pressed === 'Open File') await openAtLine({ file: set.path, line: set.line });
      return pressed === verb;
    },
  };
}
