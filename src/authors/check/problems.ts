import { markdownCode, markdownText } from '../../base/escape';
import { counted, formatNumber } from '../../base/wording';
import { maskedStart } from '../../secrets/mask';
import { type Rule, type RuleId, RULES } from './rules';

/** Of one rule. The rest are only counted. */
const KEPT_PROBLEMS = 1000;
/** Of one rule, in a report for people. */
export const SHOWN_PROBLEMS = 5;

export type Severity = 'error' | 'warning';

/** Where a problem is. */
export interface ProblemSite {
  readonly method: string;
  /** The resource or template at fault, as the server wrote it. It is not masked. */
  readonly uri?: string | undefined;
  /** For an entry that has no URI to name it by. */
  readonly position?: string;
}

export interface Problem extends ProblemSite {
  /** What came, masked. */
  readonly message: string;
}

export interface ProblemGroup {
  readonly rule: RuleId;
  readonly severity: Severity;
  readonly problems: Problem[];
  count: number;
}

export interface Report {
  readonly revision: string;
  /** Errors first. */
  readonly groups: readonly ProblemGroup[];
  /** What was looked at, and what was not, in sentences. */
  readonly coverage: readonly string[];
  /** How many listed resources were not read. */
  readonly unread: number;
}

/** What a check finds, by rule, judged by the server's own revision. */
export class Problems {
  readonly #groups = new Map<string, ProblemGroup>();

  constructor(
    readonly revision: string,
    private readonly secrets: readonly string[],
  ) {}

  get groups(): ProblemGroup[] {
    const order = Object.keys(RULES);
    return [...this.#groups.values()].sort(
      (a, b) => a.severity.localeCompare(b.severity) || order.indexOf(a.rule) - order.indexOf(b.rule),
    );
  }

  /** `since`: the first revision that has the field at fault. An older server breaks no rule of its own with it. */
  add(rule: RuleId, place: ProblemSite, message: string, since = ''): void {
    const { errorFrom }: Rule = RULES[rule];
    const isError = errorFrom !== undefined && this.revision >= errorFrom && this.revision >= since;
    const severity = isError ? 'error' : 'warning';
    const key = `${severity} ${rule}`;
    const group: ProblemGroup = this.#groups.get(key) ?? { rule, severity, problems: [], count: 0 };
    this.#groups.set(key, group);
    group.count++;
    if (group.count > KEPT_PROBLEMS) return;
    group.problems.push({ ...place, message: maskedStart(message, 1000, this.secrets) });
  }

  /** A value for a message: as JSON, masked and short. */
  quote(value: unknown): string {
    if (typeof value === 'string') return JSON.stringify(maskedStart(value, 120, this.secrets));
    if (Array.isArray(value)) return `a list of ${counted(value.length, 'value')}`;
    return typeof value === 'object' && value !== null ? 'an object' : String(value);
  }
}

export function countOf({ groups }: Report, severity: Severity): number {
  return groups.reduce((sum, group) => sum + (group.severity === severity ? group.count : 0), 0);
}

export function verdictOf(report: Report): string {
  const counts = `${counted(countOf(report, 'error'), 'error')}, ${counted(countOf(report, 'warning'), 'warning')}`;
  const found = report.groups.length === 0 ? 'No problems' : counts;
  return report.unread > 0 ? `${found}, with ${counted(report.unread, 'resource')} not read` : found;
}

/** `resources/list, entry 3` */
export function whereOf({ method, position }: ProblemSite): string {
  return position === undefined ? method : `${method}, ${position}`;
}

interface ReportLinks {
  readonly maskUri: (uri: string) => string;
  /** The address for a link that opens what a problem is about, if that can be opened. */
  readonly toResource: (problem: Problem) => string | undefined;
  readonly toWeb: (url: string) => string;
}

function problemLine(problem: Problem, links: ReportLinks): string {
  const where = markdownText(whereOf(problem));
  const message = markdownText(problem.message);
  if (problem.uri === undefined) return `- ${where}: ${message}`;
  const uri = markdownCode(links.maskUri(problem.uri));
  const href = links.toResource(problem);
  return `- ${href ? `[${uri}](${href})` : uri} in ${where}: ${message}`;
}

function groupLines({ rule, problems, count }: ProblemGroup, revision: string, links: ReportLinks): string[] {
  const { finds, mend, section } = RULES[rule];
  const rest = count - SHOWN_PROBLEMS;
  return [
    `### ${markdownText(finds)}${count > 1 ? ` (${formatNumber(count)})` : ''}`,
    [
      ...problems.slice(0, SHOWN_PROBLEMS).map((problem) => problemLine(problem, links)),
      ...(rest > 0 ? [`- and ${formatNumber(rest)} more`] : []),
    ].join('\n'),
    `${markdownText(mend)} Rule \`${rule}\`; see [${section.title}](${links.toWeb(section.url(revision))}).`,
  ];
}

export function reportMarkdown(report: Report, links: ReportLinks): string {
  const { revision, groups, coverage } = report;
  const part = (severity: string, heading: string): string[] => {
    const own = groups.filter((group) => group.severity === severity);
    return own.length === 0 ? [] : [heading, ...own.flatMap((group) => groupLines(group, revision, links))];
  };
  const blocks = [
    `**${verdictOf(report)}**, by the rules of MCP ${markdownText(revision)}. ${coverage.map(markdownText).join(' ')}`,
    ...part('error', '## Errors'),
    ...part('warning', '## Warnings'),
  ];
  return `${blocks.join('\n\n')}\n`;
}
