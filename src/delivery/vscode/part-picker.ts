import type { Draft } from '../draft';
import { lineSpans, partName, sectionsOf, spansOf, tokensOf, withSections, withSpans } from '../../content/excerpts';
import { fittedAll } from '../fitting';
import { countLines } from '../../content/lines';
import { estimateTokens } from '../../content/tokens';
import { plainLabel } from '../../base/escape';
import type { Pattern, RunJob, Section } from '../../base/jobs';
import { counted, formatNumber, formatTokens } from '../../base/wording';
import { askPattern } from '../../editor/ask-pattern';
import { BACK, type Check, choose, type Option, type OrBack, pickMany, typeText } from '../../editor/quick-input';

const MOST_MATCHES = 5000;

type Way = () => Promise<OrBack<readonly Draft[]>> | readonly Draft[];

function cost(drafts: readonly Draft[], budget: number, lead = ''): Check {
  const tokens = tokensOf(drafts);
  return {
    message: `${lead}${formatTokens(tokens)} with labels${tokens > budget ? ', over the budget' : ''}`,
    isValid: true,
  };
}

async function pickSections(draft: Draft, offered: readonly Section[], budget: number): Promise<OrBack<Draft[]>> {
  const rows = offered.map((section) => ({
    label: '\u2003'.repeat(Math.max(0, section.level - 1)) + plainLabel(section.title),
    description: formatTokens(estimateTokens(draft.text.slice(section.start, section.end))),
    value: section,
  }));
  const options = {
    title: `Sections of ${draft.title}`,
    placeholder: 'A section includes those under it',
    canGoBack: true,
  };
  const sections = await pickMany(rows, options, (chosen) =>
    chosen.length > 0 ? cost([withSpans(draft, chosen)], budget) : { message: 'Choose a section.', isValid: false },
  );
  return sections === BACK ? BACK : [withSections(draft, sections)];
}

async function pickRange(draft: Draft, budget: number): Promise<OrBack<Draft[]>> {
  const advice = `Line numbers from 1 to ${countLines(draft)}, such as 40-95 or 1-10, 200-`;
  const excerpt = (typed: string): Draft[] | undefined => {
    const spans = lineSpans(draft, typed);
    return spans && [withSpans(draft, spans)];
  };
  const typed = await typeText({ title: `Lines of ${draft.title}`, prompt: advice, canGoBack: true }, (text) => {
    const drafts = excerpt(text);
    return drafts ? cost(drafts, budget) : { message: advice, isValid: false };
  });
  return typed === BACK ? BACK : (excerpt(typed) ?? BACK);
}

async function pickMatching(drafts: readonly Draft[], budget: number, runJob: RunJob): Promise<OrBack<Draft[]>> {
  let matching: Draft[] = [];
  const preview = async (pattern: Pattern, signal: AbortSignal): Promise<Check> => {
    const found: Draft[] = [];
    let count = 0;
    for (const draft of drafts.filter(({ image }) => !image)) {
      const all = await runJob('findLines', { text: draft.text, pattern, limit: MOST_MATCHES + 1 }, signal);
      if (all.length > MOST_MATCHES)
        return { message: `More than ${counted(MOST_MATCHES, 'line')} match.`, isValid: false };
      const lines = all.filter((line) =>
        spansOf(draft).some(({ start, end }) => line.start >= start && line.end <= end),
      );
      if (lines.length > 0) found.push(withSpans(draft, lines));
      count += lines.length;
    }
    signal.throwIfAborted();
    matching = found;
    return count > 0
      ? cost(found, budget, `${counted(count, 'line')}, `)
      : { message: 'No line matches.', isValid: false };
  };
  const options = {
    title: 'The lines that match',
    placeholder: 'Text or a regular expression',
    canGoBack: true,
  };
  return (await askPattern(options, preview)) === BACK ? BACK : matching;
}

function pickItems(drafts: readonly Draft[], budget: number): Promise<OrBack<Draft[]>> {
  const rows = drafts.map((draft) => ({
    label: plainLabel(draft.title),
    description: plainLabel(`${formatTokens(tokensOf([draft]))} · ${draft.provenance.uri}`),
    value: draft,
  }));
  return pickMany(rows, { title: 'Only these items', canGoBack: true }, (chosen) =>
    chosen.length > 0 ? cost(chosen, budget) : { message: 'Choose an item.', isValid: false },
  );
}

async function ways(drafts: readonly Draft[], budget: number, runJob: RunJob): Promise<Option<Way>[]> {
  const only = drafts.length === 1 && !drafts[0]?.image ? drafts[0] : undefined;
  const tokens = tokensOf(drafts);
  const side = async (from: 'start' | 'end', icon: string): Promise<Option<Way> | undefined> => {
    const fitting = tokens > budget ? await fittedAll(drafts, from, budget) : undefined;
    if (!fitting) return undefined;
    const part = only && fitting[0] ? ` · ${partName(fitting[0])}` : '';
    const label = `$(${icon}) The ${from}${only ? '' : ' of each'}`;
    return { label, description: formatTokens(tokensOf(fitting)) + part, value: () => fitting };
  };
  const sections = only ? await sectionsOf(only, runJob) : [];
  const options: (Option<Way> | false | undefined)[] = [
    await side('start', 'fold-up'),
    await side('end', 'fold-down'),
    drafts.length > 1 && {
      label: '$(checklist) Some of the items…',
      description: `${formatNumber(drafts.length)} to choose from`,
      value: () => pickItems(drafts, budget),
    },
    only &&
      sections.length > 1 && {
        label: '$(list-tree) Sections…',
        description: `${formatNumber(sections.length)} to choose from`,
        value: () => pickSections(only, sections, budget),
      },
    {
      label: '$(filter) Lines that match…',
      description: 'text or a regular expression',
      value: () => pickMatching(drafts, budget, runJob),
    },
    only && {
      label: '$(list-ordered) A range of lines…',
      description: `${counted(countLines(only), 'line')} in all`,
      value: () => pickRange(only, budget),
    },
    {
      label: `$(file) Everything${tokens > budget ? ' anyway' : ''}`,
      description: formatTokens(tokens),
      detail:
        tokens > budget
          ? 'The assistant may drop part of it without saying so. In chat, @resources takes it whole.'
          : undefined,
      value: () => drafts,
    },
  ];
  return options.filter((option) => !!option);
}

function nameOf(drafts: readonly Draft[]): string {
  const [first] = drafts;
  if (!first || drafts.length > 1) return counted(drafts.length, 'item');
  return first.spans ? `${first.title}, ${partName(first)}` : first.title;
}

/** Asks which part to attach, and again for as long as that part is over the budget. */
export async function pickPart(
  whole: readonly Draft[],
  budget: number,
  verb: string,
  runJob: RunJob,
): Promise<readonly Draft[]> {
  for (let drafts = whole; ;) {
    const tokens = tokensOf(drafts);
    const over = tokens > budget ? `, over the budget of ${formatNumber(budget)}` : '';
    const way = await choose(await ways(drafts, budget, runJob), {
      title: `${nameOf(drafts)}: ${formatTokens(tokens)}${over}`,
      placeholder: `Choose what to ${verb.toLowerCase()}`,
    });
    const chosen = await way();
    if (chosen === BACK) continue;
    if (chosen === drafts || tokensOf(chosen) <= budget) return chosen;
    drafts = chosen;
  }
}
