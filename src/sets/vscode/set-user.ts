import * as vscode from 'vscode';
import type { ContextSet } from '../set-library';
import type { SetUser } from '../set-reader';
import { oneLine, plainMessage } from '../../base/escape';
import type { SetMember } from '../set-file';
import { describeLookup } from '../../tools/lookup-uri';
import { openAtLine } from '../../editor/open-file';
import { whileShowingProgress } from '../../editor/progress';

/** Whole, so that nothing in an item is out of sight. */
function spelledOut({ uri, section, prefix }: SetMember): string {
  if (prefix !== undefined) return oneLine(`everything under ${prefix}`, Infinity);
  const lookup = describeLookup(uri);
  const what = [lookup === undefined ? uri : `the lookup ${lookup}`, section].filter(Boolean).join(' § ');
  return oneLine(what, Infinity);
}

export function describeItems({ items, servers }: ContextSet): string {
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
          detail: `This workspace’s file asks to read the following from your servers.\n\n${describeItems(set)}`,
        },
        verb,
        'Open File',
      );
      if (pressed === 'Open File') await openAtLine({ file: set.path, line: set.line });
      return pressed === verb;
    },
  };
}
