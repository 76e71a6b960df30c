import * as vscode from 'vscode';
import type { Budget } from '../destination';
import { type Excerpt, isWhole, ofSections, ofSpans, partName, sectionsOf, spansOf, tokensOf } from '../excerpt';
import { imageOf, type PreparedItem } from '../prepared-item';
import { lineSpans } from '../../content/selection';
import { fittedAll } from '../fitting';
import { countLines } from '../../content/lines';
import { estimateTokens } from '../../content/tokens';
import { plainLabel } from '../../base/escape';
import type { RunJob, Section } from '../../base/jobs';
import { counted, formatNumber, formatTokens } from '../../base/wording';
import { patternProblem } from '../../content/pattern';
import { Toggle } from '../../editor/older-editors';
import { BACK, button, type Check, choose, type Option, orBack, pickMany, typeText } from '../../editor/quick-input';

const MOST_MATCHES = 5000;
const TYPING_PAUSE_MS = 250;

type Way = () => Promise<readonly Excerpt[]>;

function cost(excerpts: readonly Excerpt[], budget: number, lead = ''): Check {
  const tokens = tokensOf(excerpts);
  return { remark: `${lead}${formatTokens(tokens)} with labels${tokens > budget ? ', over the budget' : ''}` };
}

async function pickSections(item: PreparedItem, offered: readonly Section[], budget: number): Promise<Excerpt[]> {
  const rows = offered.map((section) => ({
    label: '\u2003'.repeat(Math.max(0, section.level - 1)) + plainLabel(section.title),
    description: formatTokens(estimateTokens(item.text.slice(section.start, section.end))),
    value: section,
  }));
  const options = {
    title: `Sections of ${item.title}`,
    placeholder: 'A section includes those under it',
    canGoBack: true,
  };
  const sections = await pickMany(rows, options, (chosen) =>
    chosen.length > 0 ? cost([ofSpans(item, chosen)], budget) : 'Choose a section.',
  );
  return [ofSections(item, sections)];
}

async function pickRange(item: PreparedItem, budget: number): Promise<Excerpt[]> {
  const advice = `Line numbers from 1 to ${countLines(item)}, such as 40-95 or 1-10, 200-`;
  const excerptsOf = (typed: string): Excerpt[] | undefined => {
    const spans = lineSpans(item, typed);
    return spans && [ofSpans(item, spans)];
  };
  const typed = await typeText({ title: `Lines of ${item.title}`, prompt: advice, canGoBack: true }, (text) => {
    const excerpts = excerptsOf(text);
    return excerpts ? cost(excerpts, budget) : advice;
  });
  return excerptsOf(typed) ?? [];
}

async function pickMatching(excerpts: readonly Excerpt[], budget: number, runJob: RunJob): Promise<Excerpt[]> {
  let matching: Excerpt[] = [];
  const box = vscode.window.createInputBox();
  const byCase = new Toggle(box, button('case-sensitive', 'Match Case'));
  const byRegExp = new Toggle(box, button('regex', 'Use Regular Expression'));
  box.buttons = [byCase.button, byRegExp.button];
  const preview = async (source: string, signal: AbortSignal): Promise<Check> => {
    const pattern = { source, matchCase: byCase.isChecked, isRegExp: byRegExp.isChecked };
    const problem = patternProblem(pattern);
    if (problem) return problem;
    const found: Excerpt[] = [];
    let count = 0;
    for (const excerpt of excerpts.filter(({ item }) => !imageOf(item))) {
      const all = await runJob('findLines', { text: excerpt.item.text, pattern, limit: MOST_MATCHES + 1 }, signal);
      if (all.length > MOST_MATCHES) return `More than ${counted(MOST_MATCHES, 'line')} match.`;
      const lines = all.filter((line) =>
        spansOf(excerpt).some(({ start, end }) => line.start >= start && line.end <= end),
      );
      if (lines.length > 0) found.push(ofSpans(excerpt.item, lines));
      count += lines.length;
    }
    signal.throwIfAborted();
    matching = found;
    return count > 0 ? cost(found, budget, `${counted(count, 'line')}, `) : 'No line matches.';
  };
  const step = { title: 'The lines that match', placeholder: 'Text or a regular expression', canGoBack: true };
  await typeText({ ...step, pauseMs: TYPING_PAUSE_MS }, preview, box);
  return matching;
}

function pickItems(excerpts: readonly Excerpt[], budget: number): Promise<Excerpt[]> {
  const rows = excerpts.map((excerpt) => ({
    label: plainLabel(excerpt.item.title),
    description: plainLabel(`${formatTokens(tokensOf([excerpt]))} · ${excerpt.item.provenance.uri}`),
    value: excerpt,
  }));
  return pickMany(rows, { title: 'Only these items', canGoBack: true }, (chosen) =>
    chosen.length > 0 ? cost(chosen, budget) : 'Choose an item.',
  );
}

function everything(excerpts: readonly Excerpt[], { tokens: budget, ceiling = Infinity }: Budget): Option<Way> {
  const tokens = tokensOf(excerpts);
  return {
    label: `$(file) Everything${tokens > budget ? ' anyway' : ''}`,
    description: formatTokens(tokens),
    detail:
      tokens > ceiling
        ? 'A Local session gives the model a part of it or none. A Copilot session can read it all.'
        : undefined,
    value: () => Promise.resolve(excerpts),
  };
}

async function ways(excerpts: readonly Excerpt[], limits: Budget, runJob: RunJob): Promise<Option<Way>[]> {
  const budget = limits.tokens;
  const [first] = excerpts;
  const only = first && excerpts.length === 1 && !imageOf(first.item) ? first.item : undefined;
  const tokens = tokensOf(excerpts);
  const side = async (from: 'start' | 'end', icon: string): Promise<Option<Way> | undefined> => {
    const fitting = tokens > budget ? await fittedAll(excerpts, from, budget) : undefined;
    if (!fitting) return undefined;
    const part = only && fitting[0] ? ` · ${partName(fitting[0])}` : '';
    const label = `$(${icon}) The ${from}${only ? '' : ' of each'}`;
    return { label, description: formatTokens(tokensOf(fitting)) + part, value: () => Promise.resolve(fitting) };
  };
  const sections = only ? await sectionsOf(only, runJob) : [];
  const options: (Option<Way> | false | undefined)[] = [
    await side('start', 'fold-up'),
    await side('end', 'fold-down'),
    excerpts.length > 1 && {
      label: '$(checklist) Some of the items…',
      description: `${formatNumber(excerpts.length)} to choose from`,
      value: () => pickItems(excerpts, budget),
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
      value: () => pickMatching(excerpts, budget, runJob),
    },
    only && {
      label: '$(list-ordered) A range of lines…',
      description: `${counted(countLines(only), 'line')} in all`,
      value: () => pickRange(only, budget),
    },
    everything(excerpts, limits),
  ];
  return options.filter((option) => !!option);
}

function nameOf(excerpts: readonly Excerpt[]): string {
  const [first] = excerpts;
  if (!first || excerpts.length > 1) return counted(excerpts.length, 'item');
  return isWhole(first) ? first.item.title : `${first.item.title}, ${partName(first)}`;
}

/** Asks which part to attach, and again for as long as that part is over the budget. */
export async function pickPart(
  whole: readonly Excerpt[],
  limits: Budget,
  verb: string,
  runJob: RunJob,
): Promise<readonly Excerpt[]> {
  const budget = limits.tokens;
  for (let excerpts = whole; ;) {
    const tokens = tokensOf(excerpts);
    const over = tokens > budget ? `, over the budget of ${formatNumber(budget)}` : '';
    const way = await choose(await ways(excerpts, limits, runJob), {
      title: `${nameOf(excerpts)}: ${formatTokens(tokens)}${over}`,
      placeholder: `Choose what to ${verb.toLowerCase()}`,
    });
    const chosen = await orBack(way());
    if (chosen === BACK) continue;
    if (chosen === excerpts || tokensOf(chosen) <= budget) return chosen;
    excerpts = chosen;
  }
}
