import { dirname } from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod';
import type { App } from '../../app';
import type { Progress } from '../../delivery/destination';
import type { AnswerModel, Briefing, Inquiry, Citation } from '../answers';
import { keysOf, namesOf, whereKeys } from '../../search/passages/search-places';
import { throttle } from '../../base/throttle';
import { markdownText } from '../../base/escape';
import { Failure, toFailure } from '../../base/failure';
import { formatNumber, someOf } from '../../base/wording';
import { AnswerText } from '../answer-text';
import { parsePrompt } from '../asked';
import type { NotSearched } from '../../search/scope';
import { maskText } from '../../secrets/mask';
import { setUser } from '../../sets/vscode/set-user';
import { signalOf } from '../../editor/progress';
import { withRemedy } from '../../editor/remedy';
import { usualPlaces } from '../../search/vscode/pick-places';

const OPEN_SOURCE = 'mcpResources.open';
const MOST_LISTED = { sources: 50, leftOut: 10 };
const PROGRESS_REST_MS = 2000;
const USAGE =
  'Ask a question, such as `@resources in:wiki how often are webhooks retried?`. After `in:` stands a server or a set. Or attach resources, and ask about those.';

type Needs = Pick<App, 'answers' | 'places' | 'history'>;

/** What an answer keeps in the conversation, for the questions that follow it. */
const turnRecord = z.object({
  version: z.literal(1),
  question: z.string(),
  answer: z.string(),
  chips: z.array(z.string()),
  where: whereKeys.optional(),
});
type TurnRecord = z.output<typeof turnRecord>;

function fileOf({ value }: vscode.ChatPromptReference): vscode.Uri | undefined {
  const uri = value instanceof vscode.Location ? value.uri : value;
  return uri instanceof vscode.Uri ? uri : undefined;
}

/** Sorts the chips of a message into ours and the user's own. What chat adds by itself is neither. */
function chipsOf(
  { history }: Needs,
  { references }: vscode.ChatRequest,
): Pick<Inquiry, 'chips'> & { others: NotSearched[] } {
  const files = references.filter(({ id }) => !id.startsWith('vscode.')).flatMap((each) => fileOf(each) ?? []);
  const pathOf = (file: string): string => vscode.Uri.file(history.snapshots.pathOf(file)).fsPath;
  const chips = files.flatMap(({ fsPath }) => history.list.items.find(({ file }) => pathOf(file) === fsPath) ?? []);
  const failure = new Failure('not-found', 'It is no MCP resource. Ask without @resources to send it.');
  const others = files.filter(({ fsPath }) => !chips.some(({ file }) => fsPath.startsWith(dirname(pathOf(file)))));
  return { chips, others: others.map(({ path }) => ({ title: path.slice(path.lastIndexOf('/') + 1), failure })) };
}

/** A message that names no source goes on with those of the one before it. */
async function inquiryOf(
  app: Needs,
  prompt: string,
  attached: Inquiry['chips'],
  context: vscode.ChatContext,
): Promise<Inquiry> {
  const { question, names } = parsePrompt(prompt);
  const earlier = context.history.flatMap((turn) =>
    turn instanceof vscode.ChatResponseTurn ? (turnRecord.safeParse(turn.result.metadata).data ?? []) : [],
  );
  if (names.length > 0) return { question, earlier, chips: attached, where: await app.places.named(names) };
  const last = earlier.at(-1);
  const kept = app.history.list.items.filter((record) => last?.chips.includes(record.id) && !attached.includes(record));
  const chips = [...attached, ...kept];
  const where = attached.length > 0 ? undefined : await app.places.byKeys(last?.where);
  return { question, earlier, chips, where: where ?? (chips.length > 0 ? undefined : await usualPlaces(app)) };
}

function progressIn(stream: vscode.ChatResponseStream, signal: AbortSignal): Progress {
  return async (title, work) => {
    let message: string | undefined = title;
    const show = throttle(PROGRESS_REST_MS, () => {
      if (message) stream.progress(`${message}…`);
    });
    show();
    try {
      return await work(signal, (news) => {
        message = news;
        show();
      });
    } finally {
      message = undefined;
    }
  };
}

function answerModelOf(model: vscode.LanguageModelChat, token: vscode.CancellationToken): AnswerModel {
  return {
    maxInputTokens: model.maxInputTokens,
    countTokens: async (text) => model.countTokens(text, token),
    async reply(message) {
      const response = await model.sendRequest([vscode.LanguageModelChatMessage.User(message)], {}, token);
      let text = '';
      for await (const piece of response.text) text += piece;
      return text;
    },
  };
}

function sourceLine({ title, ref, item, line, endLine }: Citation, index: number): string {
  const argument = encodeURIComponent(JSON.stringify([{ ref, item, line, endLine }])).replace(
    /[()]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16)}`,
  );
  return `${index + 1}. [${markdownText(title)}](command:${OPEN_SOURCE}?${argument})`;
}

/** One for each reason, so that a folder's pictures do not push a failure out of sight. */
function leftOutLines(leftOut: readonly NotSearched[]): string[] {
  const titles = new Map<string, string[]>();
  for (const { title, failure } of leftOut) {
    const reason = withRemedy(failure);
    const others = titles.get(reason) ?? [];
    others.push(title);
    titles.set(reason, others);
  }
  return [...titles].map(([reason, all]) => `- ${markdownText(someOf(all))}: ${markdownText(maskText(reason))}`);
}

function listed(heading: string, lines: readonly string[], most: number): string[] {
  if (lines.length === 0) return [];
  const more = lines.length > most ? [`\nand ${formatNumber(lines.length - most)} more`] : [];
  return [`**${heading}**`, [...lines.slice(0, most), ...more].join('\n')];
}

/** What stands under the answer. It alone may hold a command, and no model wrote any of it. */
function footerOf(
  { sources, leftOut }: Pick<Briefing, 'sources' | 'leftOut'>,
  cited: ReadonlySet<number>,
): vscode.MarkdownString {
  const known = [...cited].filter((number) => number >= 1 && number <= sources.length);
  const unknown = [...cited].filter((number) => !known.includes(number));
  const blocks = [
    ...unknown
      .slice(0, MOST_LISTED.leftOut)
      .map((number) => `**The answer cites \\[${number}\\], which is not a source.**`),
    ...listed('Sources', sources.map(sourceLine), Math.max(MOST_LISTED.sources, ...known)),
    ...listed('Left out', leftOutLines(leftOut), MOST_LISTED.leftOut),
  ];
  const footer = new vscode.MarkdownString(`\n\n${blocks.join('\n\n')}\n`);
  footer.isTrusted = { enabledCommands: [OPEN_SOURCE] };
  return footer;
}

async function respond(
  app: Needs,
  request: vscode.ChatRequest,
  context: vscode.ChatContext,
  stream: vscode.ChatResponseStream,
  token: vscode.CancellationToken,
): Promise<TurnRecord | undefined> {
  const { model, prompt } = request;
  const { chips, others } = chipsOf(app, request);
  await app.history.forgetUnsent();
  if (parsePrompt(prompt).question === '') {
    stream.markdown(USAGE);
    return undefined;
  }
  const inquiry = await inquiryOf(app, prompt, chips, context);
  const { question, where } = inquiry;
  const briefing = await app.answers.brief(inquiry, answerModelOf(model, token), {
    ...setUser('Read'),
    progress: progressIn(stream, signalOf(token)),
  });
  const text = new AnswerText();
  let answer = '';
  if (briefing.prompt === undefined) {
    const searched = where && briefing.searched ? ` ${briefing.searched} in ${namesOf(where)}.` : '';
    stream.markdown(markdownText(`Nothing was found to answer from, so there is no answer.${searched}`));
  } else {
    const message = vscode.LanguageModelChatMessage;
    const turns = briefing.earlier.flatMap((turn) => [
      message.User(turn.question),
      message.Assistant(turn.answer || 'Nothing was found.'),
    ]);
    const response = await model.sendRequest([...turns, message.User(briefing.prompt)], {}, token);
    for await (const piece of response.text) {
      answer += piece;
      stream.markdown(text.take(piece));
    }
    stream.markdown(text.end());
  }
  stream.markdown(footerOf({ ...briefing, leftOut: [...others, ...briefing.leftOut] }, text.cited));
  return { version: 1, question, answer, chips: inquiry.chips.map(({ id }) => id), where: where && keysOf(where) };
}

/** `@resources`, which answers from passages and chips, and lists its sources. */
export function registerParticipant(app: Needs): vscode.ChatParticipant {
  const participant = vscode.chat.createChatParticipant('mcpResources.resources', async (...args) => {
    try {
      return { metadata: await respond(app, ...args) };
    } catch (error) {
      if (toFailure(error).kind === 'cancelled') return { errorDetails: { message: 'Cancelled. No answer was made.' } };
      // Chat renders this as Markdown.
      return { errorDetails: { message: markdownText(maskText(withRemedy(error))) } };
    }
  });
  participant.iconPath = new vscode.ThemeIcon('mcp');
  return participant;
}
