import { Failure } from '../base/failure';
import { nextPage, type Page, type Label } from './chunks';
import type { Concern, Destination, Reviewer } from './destination';
import { chosenSecrets, countTokens, type Excerpt } from './excerpt';
import { firstWithin } from './fitting';
import type { Doubt } from './prepared-item';
import type { ExcerptRequest, LeftOut, ResourceRequest } from './request';

const WITHHELD: Readonly<Record<Doubt, string>> = {
  'user-only': 'The server marks it as meant for the user alone.',
  'unknown-audience': 'The server’s list is missing or partial, so it may be meant for the user alone.',
  unscanned: 'The scan for secrets ran out of time.',
  credential: 'Its name says that the whole file is a credential.',
};
/** In the order in which they are asked about. */
const CONCERNS: readonly Concern[] = ['user-only', 'unknown-audience', 'unscanned', 'described'];

export type Offer = ExcerptRequest & Pick<ResourceRequest, 'fit'>;

/** What goes out. */
export interface Decision extends Page {
  readonly shouldRedact: boolean;
  readonly withheld: readonly LeftOut[];
}

function raises({ item }: Excerpt, concern: Concern): boolean {
  return concern === 'described' ? item.form.type === 'description' : item.doubts.includes(concern);
}

async function askAboutConcerns({ excerpts, combine }: Offer, reviewer: Reviewer): Promise<readonly Excerpt[]> {
  let kept = excerpts;
  for (const concern of CONCERNS) {
    const items = new Set(kept.filter((each) => raises(each, concern)).map(({ item }) => item));
    const rest = kept.filter((each) => !raises(each, concern));
    if (items.size > 0 && (await reviewer.concern(concern, [...items], !combine && rest.length > 0)) === 'rest') {
      kept = rest;
    }
  }
  return kept;
}

/** Whether to redact. */
async function askAboutSecrets(excerpts: readonly Excerpt[], reviewer: Reviewer): Promise<boolean> {
  const found = excerpts.flatMap((each) => chosenSecrets(each).map((secret) => ({ item: each.item, secret })));
  return found.length === 0 || (await reviewer.secrets(found)) === 'redact';
}

/** The user decides about doubts, the part and the secrets. */
export async function decideWithUser(
  offer: Offer,
  destination: Destination<unknown>,
  reviewer: Reviewer,
): Promise<Decision> {
  const { combine, fit } = offer;
  let excerpts = await askAboutConcerns(offer, reviewer);
  if (combine) {
    const redactsSides = await askAboutSecrets(excerpts, reviewer);
    excerpts = await destination.progress('Comparing', (signal) => combine(excerpts, redactsSides, signal));
  }
  const budget = await destination.budget(excerpts);
  if (fit?.type === 'best') excerpts = await firstWithin(excerpts, budget.tokens);
  if ((await countTokens(excerpts)) > budget.tokens || fit?.type === 'choose') {
    excerpts = await reviewer.part(excerpts, budget);
  }
  let shouldRedact = await askAboutSecrets(excerpts, reviewer);
  const room = await destination.makeRoom?.(excerpts, shouldRedact);
  if (room) {
    excerpts = await reviewer.part(excerpts, room);
    // The new part can lie outside the first, and hold secrets that nobody agreed to send.
    shouldRedact ||= await askAboutSecrets(excerpts, reviewer);
  }
  return { excerpts, shouldRedact, withheld: [] };
}

/** Nobody can be asked. A description goes out, since it hides nothing and tells an agent more than a refusal does. */
export async function decideAlone(offer: Offer, destination: Destination<unknown>, label: Label): Promise<Decision> {
  const { combine, fit } = offer;
  const withheld = offer.excerpts.flatMap(({ item: { title, doubts } }) =>
    doubts[0] ? { title, failure: new Failure('denied', WITHHELD[doubts[0]]) } : [],
  );
  let excerpts: readonly Excerpt[] = offer.excerpts.filter(({ item }) => item.doubts.length === 0);
  if (excerpts.length === 0 || (combine && withheld.length > 0)) return { excerpts: [], shouldRedact: true, withheld };
  if (combine) excerpts = await destination.progress('Comparing', (signal) => combine(excerpts, true, signal));
  const { tokens } = await destination.budget(excerpts);
  await countTokens(excerpts);
  const room = { tokens, bytes: destination.chunkBytes ?? Infinity, label };
  const page = await nextPage(excerpts, room, fit?.type === 'page' ? fit : { keepsWhole: fit?.type === 'best' });
  return { ...page, shouldRedact: true, withheld };
}
