import type { Draft } from '../../core/attach/draft';
import { chosenSecrets } from '../../core/attach/excerpts';
import { LineFinder } from '../../core/content/lines';
import { oneLine } from '../../core/model/escape';
import { counted, someOf } from '../../core/model/wording';
import { confirm } from '../ui/quick-input';

const LISTED = 8;

/** The word on the buttons. */
export type Verb = 'Attach' | 'Copy';

const namesOf = (drafts: readonly Draft[]): string => someOf([...new Set(drafts.map(({ title }) => title))]);

export async function settleAudience(drafts: readonly Draft[], verb: Verb): Promise<readonly Draft[]> {
  const reserved = drafts.filter(({ isForUserOnly }) => isForUserOnly);
  if (reserved.length === 0) return drafts;
  const rest = drafts.filter(({ isForUserOnly }) => !isForUserOnly);
  const pressed = await confirm(
    `${namesOf(reserved)}: meant for you, not for a model.`,
    'The server marks this content with the audience "user".',
    ...(rest.length > 0 ? [`${verb} the Rest`] : []),
    `${verb} Anyway`,
  );
  return pressed.endsWith('Anyway') ? drafts : rest;
}

export async function settleSecrets(drafts: readonly Draft[], verb: Verb): Promise<readonly Draft[]> {
  const unscanned = drafts.filter(({ isComplete }) => !isComplete);
  if (unscanned.length > 0) {
    await confirm(
      `${namesOf(unscanned)}: not fully scanned for secrets.`,
      'The scan ran out of time.',
      `${verb} Anyway`,
    );
  }
  const found = drafts.flatMap((draft) => chosenSecrets(draft).map((secret) => ({ draft, secret })));
  if (found.length === 0) return drafts;
  const lines = found
    .slice(0, LISTED)
    .map(({ draft, secret }) =>
      oneLine(`${secret.kind}, line ${new LineFinder(draft).lineAt(secret.start)} of ${draft.title}`),
    );
  const pressed = await confirm(
    `The content holds ${counted(found.length, 'likely secret')}.`,
    [...lines, ...(found.length > LISTED ? [`and ${found.length - LISTED} more`] : [])].join('\n'),
    `Redact and ${verb}`,
    `${verb} Unchanged`,
  );
  return drafts.map((draft) => ({ ...draft, shouldRedact: pressed.startsWith('Redact') }));
}
