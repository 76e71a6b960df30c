import * as vscode from 'vscode';
import type { Concern, Reviewer } from '../destination';
import { maskedLine } from '../redaction';
import type { LeftOut } from '../request';
import { oneLine, plainLabel, plainMessage } from '../../base/escape';
import type { RunJob } from '../../base/jobs';
import { maskText } from '../../secrets/mask';
import { counted, formatNumber, someOf } from '../../base/wording';
import { decide } from '../../editor/quick-input';
import { withRemedy } from '../../editor/remedy';
import { pickPart } from './part-picker';

const LISTED = 8;
const NAMED_IN_MESSAGE = 3;

const CONCERNS: Record<Concern, { readonly finding: string; readonly detail?: string }> = {
  'user-only': {
    finding: 'meant for you, not for a model',
    detail: 'The server marks this content with the audience "user".',
  },
  'unknown-audience': {
    finding: 'may be meant for you alone',
    detail: 'Only the server’s list says for whom a resource is, and that list is missing or partial.',
  },
  unscanned: { finding: 'not fully scanned for secrets', detail: 'The scan ran out of time.' },
  described: { finding: 'the model would get only a description' },
};

function listed(lines: readonly string[]): string {
  const more = lines.length > LISTED ? [`and ${lines.length - LISTED} more`] : [];
  return [...lines.slice(0, LISTED).map((line) => oneLine(line, 500)), ...more].join('\n');
}

/** `verb` is the word on the buttons. */
export function dialogReviewer(verb: 'Attach' | 'Copy', runJob: RunJob): Reviewer {
  return {
    concern(concern, items, hasRest) {
      const { finding, detail = listed(items.map(({ text }) => text)) } = CONCERNS[concern];
      const names = someOf([...new Set(items.map(({ title }) => title))]);
      return decide(`${names}: ${finding}.`, detail, {
        rest: hasRest && `${verb} the Rest`,
        anyway: `${verb} Anyway`,
      });
    },
    secrets(found) {
      const lines = found.map(({ item, secret }, index) => {
        const { line, text } = index < LISTED ? maskedLine(item, secret) : { line: 0, text: '' };
        return `${item.title}, line ${line}: ${text}`;
      });
      return decide(`The content holds ${counted(found.length, 'likely secret')}.`, listed(lines), {
        redact: `Redact and ${verb}`,
        unchanged: `${verb} Unchanged`,
      });
    },
    part: (excerpts, budget) => pickPart(excerpts, budget, verb, runJob),
  };
}

const reasonOf = ({ failure }: LeftOut): string => maskText(withRemedy(failure));

/** A list of each with its reason. */
export async function showReasons(heading: string, leftOut: readonly LeftOut[], most = Infinity): Promise<void> {
  const items = leftOut
    .slice(0, most)
    .map((each) => ({ label: plainLabel(each.title), detail: plainLabel(reasonOf(each), 1000) }));
  const first = items.length < leftOut.length ? `: the first ${formatNumber(items.length)}` : '';
  await vscode.window.showQuickPick(items, { title: heading + first, matchOnDetail: true });
}

/** Names the first few, and all of them on request. `nothing` begins the message where nothing else went out. */
export async function reportLeftOut(leftOut: readonly LeftOut[], nothing?: string): Promise<void> {
  if (leftOut.length === 0) return;
  const names = leftOut.map((each) => `${each.title} (${oneLine(reasonOf(each), 200).replace(/\.$/, '')})`);
  const message = plainMessage(`${nothing ?? 'Left out'}: ${someOf(names, NAMED_IN_MESSAGE)}.`);
  const buttons = leftOut.length > NAMED_IN_MESSAGE ? ['Show All'] : [];
  const show = nothing ? vscode.window.showErrorMessage : vscode.window.showWarningMessage;
  if (await show(message, ...buttons)) await showReasons(`Left out: ${counted(leftOut.length, 'resource')}`, leftOut);
}
