import { markdownCode, markdownText } from '../../base/escape';
import { formatNumber } from '../../base/wording';
import { type Problem, type ProblemGroup, type Report, SHOWN_PROBLEMS, verdictOf, whereOf } from './problems';
import { RULES } from './rules';

export interface ReportLinks {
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
