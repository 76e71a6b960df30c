import * as vscode from 'vscode';
import type { ContextSet } from '../set-library';
import type { SetUser } from '../set-reader';
import { oneLine, plainMessage } from '../../base/escape';
import type { SetMember } from '../set-file';
import { WORKSPACE } from '../../servers/workspace/workspace';
import { describeLookup } from '../../tools/lookup-uri';
import { openAtLine } from '../../editor/open-file';
import { whileShowingProgress } from '../../editor/progress';

/** Whole, so that nothing in an item is out of sight. */
function spelledOut({ uri, section, prefix, note }: SetMember): string {
  const lookup = uri === undefined ? undefined : describeLookup(uri);
  const named =
    prefix === undefined
      ? [lookup === undefined ? uri : `the lookup ${lookup}`, section].filter(Boolean).join(' § ')
      : `everything under ${prefix || './'}`;
  return oneLine(note === undefined ? named : `${named}, with the note: ${note}`, Infinity);
}

export function describeItems({ items, servers }: ContextSet): string {
  const groups = [...servers].map(([name, server]) => {
    const members = items.flatMap(({ member }) => (member?.server === name ? `• ${spelledOut(member)}` : []));
    const origin = server ? server.session.server.source : 'not configured here';
    const heading = name === WORKSPACE.name ? 'Files of this folder' : `${oneLine(name)} (${oneLine(origin)})`;
    return [heading, ...members].join('\n');
  });
  return groups.join('\n\n');
}

/** `verb` says what follows the approval. */
export function setUser(verb: 'Attach' | 'Save' | 'Read'): SetUser {
  return {
    isForModel: verb !== 'Read',
    progress: whileShowingProgress,
    async approve(set, servers) {
      const detail = [
        `This workspace’s file asks to read the following.\n\n${describeItems(set)}`,
        ...(servers === undefined ? [] : [`You also approve these servers of this workspace. ${servers}`]),
      ].join('\n\n');
      const question = plainMessage(`${verb} the set "${set.name.replaceAll('"', "'")}"?`);
      const pressed = await vscode.window.showWarningMessage(question, { modal: true, detail }, verb, 'Open File');
      if (pressed === 'Open File') await openAtLine({ file: set.path, line: set.line });
      return pressed === verb;
    },
  };
}
