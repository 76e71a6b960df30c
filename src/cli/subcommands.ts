import type { App } from '../app';
import type { Progress } from '../delivery/destination';
import { checkServer } from '../authors/check/check-server';
import { countOf, type ProblemGroup, type Report, SHOWN_PROBLEMS, verdictOf, whereOf } from '../authors/check/problems';
import { RULES } from '../authors/check/rules';
import { sentBody } from '../content/digest';
import { oneLine } from '../base/escape';
import { Failure } from '../base/failure';
import { addressOf, type ListEntry, labelOf } from '../base/resource';
import { counted, formatBytes, formatNumber } from '../base/wording';
import type { Server } from '../servers/server';
import { coloured, print, printContent, printJson, say } from './output';

export const EXIT = { done: 0, problems: 1, failed: 2 } as const;
export type ExitStatus = (typeof EXIT)[keyof typeof EXIT];

export interface Run {
  readonly app: App;
  readonly progress: Progress;
}

export async function list({ progress }: Run, server: Server, { json }: { json?: boolean }): Promise<ExitStatus> {
  const { session, lists } = server;
  const catalog = await progress('Listing', (signal) => lists.load({ interactive: true, signal }));
  const { resources, templates } = catalog;
  const complete = resources.isComplete && templates.isComplete && catalog.skills.isComplete;
  const findings = [...(resources.failure ? resources.findings : []), ...catalog.findings].map(({ code, message }) => ({
    code,
    message: session.mask(message),
  }));
  const fieldsOf = ({ name, title, description, mimeType }: ListEntry): object => ({
    name,
    title,
    description,
    mimeType: mimeType && session.mask(mimeType),
  });
  const line = (entry: ListEntry): string => {
    const address = oneLine(session.maskUri(addressOf(entry)), Infinity);
    return `${address}\t${coloured('dim', oneLine(labelOf(entry)))}\n`;
  };
  if (json) {
    await printJson({
      resources: resources.entries.map((entry) => ({
        uri: session.maskUri(entry.uri),
        ...fieldsOf(entry),
        size: entry.size,
      })),
      templates: templates.entries.map((entry) => ({
        uriTemplate: session.maskUri(entry.uriTemplate),
        ...fieldsOf(entry),
      })),
      complete,
      findings,
    });
  } else await print([...resources.entries, ...templates.entries].map(line).join(''));
  for (const { code, message } of findings) say(`${code}: ${message}`);
  if (complete && resources.entries.length + templates.entries.length === 0) say('The server lists no resources.');
  // A script must not take a part for the whole.
  return complete ? EXIT.done : EXIT.failed;
}

export async function read({ app, progress }: Run, server: Server, uri: string): Promise<ExitStatus> {
  const { session, lists, reader } = server;
  const content = await progress('Reading', async (signal) => {
    // The list has the type and size that the findings compare with.
    await lists.known(uri, { interactive: true, signal });
    return reader.read(uri, { interactive: true, signal, mayRunLookup: true });
  });
  const { items } = content;
  if (items.length > 1) say(`The answer has ${counted(items.length, 'item')}, which follow one another.`);
  const findings = content.findings;
  for (const item of items) {
    findings.push(...(await app.inspector.inspect(item)).findings);
    if (!process.stdout.isTTY) await print(sentBody(item));
    else if (item.kind === 'text') await printContent(item.text.endsWith('\n') ? item.text : `${item.text}\n`);
    else if (item.kind !== 'invalid') {
      const message = `This is ${formatBytes(item.size)} of ${item.mimeType}. Send it to a file with ">".`;
      throw new Failure('invalid-encoding', message);
    }
  }
  for (const { code, message } of findings) say(`${code}: ${session.mask(message)}`);
  return items.some(({ kind }) => kind === 'invalid') ? EXIT.failed : EXIT.done;
}

function groupText(
  { rule, severity, problems, count }: ProblemGroup,
  { revision }: Report,
  { session }: Server,
): string {
  const { finds, mend, section } = RULES[rule];
  const lines = problems.slice(0, SHOWN_PROBLEMS).map((problem) => {
    const place = [problem.uri && session.maskUri(problem.uri), whereOf(problem)].filter(Boolean).join(' in ');
    return `  ${oneLine(place)}: ${oneLine(problem.message, 1000)}`;
  });
  return [
    `${coloured(severity === 'error' ? 'red' : 'yellow', severity)} ${coloured('bold', rule)}: ${finds}`,
    ...lines,
    ...(count > lines.length ? [`  and ${formatNumber(count - lines.length)} more`] : []),
    coloured('dim', `  ${mend}\n  ${oneLine(section.url(revision))}`),
  ].join('\n');
}

export async function check(
  { app, progress }: Run,
  server: Server,
  { json, strict, reads }: { json?: boolean; strict?: boolean; reads?: number },
): Promise<ExitStatus> {
  const { session } = server;
  const report = await progress('Checking', (signal, show) =>
    checkServer(session, app.inspector, { reads, signal, report: show }),
  );
  const { revision, groups, coverage } = report;
  const errors = countOf(report, 'error');
  const warnings = countOf(report, 'warning');
  if (json) {
    const problems = groups.flatMap(({ rule, severity, problems: own }) =>
      own.map(({ uri, ...problem }) => ({
        rule,
        severity,
        uri: uri && session.maskUri(uri),
        message: `${whereOf(problem)}: ${problem.message}`,
        mend: RULES[rule].mend,
        specification: RULES[rule].section.url(revision),
      })),
    );
    await printJson({ revision, errors, warnings, coverage, problems });
  } else {
    const summary = oneLine(`by the rules of MCP ${revision}. ${coverage.join(' ')}`, Infinity);
    const blocks = groups.map((group) => groupText(group, report, server));
    blocks.push(`${coloured('bold', verdictOf(report))}, ${summary}`);
    await print(`${blocks.join('\n\n')}\n`);
  }
  return errors > 0 || (strict && warnings > 0) ? EXIT.problems : EXIT.done;
}
