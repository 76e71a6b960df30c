// All that only the editor's Local sessions need. They put attachments into the prompt, give each chip an equal share of
// it, and drop what is over that share. So the chips that are not sent yet are counted, and crowding them is asked about.
import { countLines } from '../content/lines';
import { counted, formatTokens, someOf } from '../base/wording';
import type { Settings } from '../config/settings';
import { type Attachment, isExpired } from './attachment-record';
import { sizeSentences } from './contents';
import type { Budget } from './destination';
import { byExcerpt, type Envelope, joined } from './envelope';
import { type Excerpt, IMAGE_TOKENS, tokensOf } from './excerpt';
import { LEAST_PART_TOKENS } from './fitting';
import type { AttachmentHistory } from './history';
import { imageOf } from './prepared-item';

/** Chat gives all attachments a sixth of the window. The rest of this is for its own framing. */
const WINDOW_PER_SHARE = 6.25;
/** We cannot see the user's own chips, and leave room for this many. */
const OTHER_CHIPS = 1;
const NAMED_CHIPS = 8;

export interface ChatModel {
  readonly name: string;
  readonly maxInputTokens: number;
}

type CrowdingAnswer = 'earlier-are-gone' | 'part' | 'anyway';

export interface LocalChat {
  /** The models that the user can choose from. Which one is chosen, chat does not tell. */
  models(): Promise<readonly ChatModel[]>;
  /** A dialog with a button for each answer that has a label. It rejects as `cancelled` when the user backs out. */
  ask(message: string, detail: string, answers: Record<CrowdingAnswer, string | false>): Promise<CrowdingAnswer>;
}

/** One action's chips: one for all of its text, and one for each image. */
interface Load {
  readonly tokens: number;
  readonly images: number;
}

const loadOfRecord = ({ tokens, imageFiles }: Attachment): Load => ({ tokens, images: imageFiles.length });
const loadOfExcerpts = (excerpts: readonly Excerpt[]): Load => ({
  tokens: tokensOf(excerpts),
  images: excerpts.filter(({ item }) => imageOf(item)).length,
});
const textTokens = ({ tokens, images }: Load): number => tokens - images * IMAGE_TOKENS;
const totalOf = (loads: readonly Load[]): number => loads.reduce((sum, { tokens }) => sum + tokens, 0);

/** What each chip gets. What one chip leaves of it goes to no other. */
function roomOf(loads: readonly Load[], share: number): number {
  return Math.floor(share / loads.reduce((count, { images }) => count + 1 + images, OTHER_CHIPS));
}

function arriveWhole(loads: readonly Load[], share: number): boolean {
  return loads.every((load) => textTokens(load) <= roomOf(loads, share));
}

const shareOf = ({ maxInputTokens }: ChatModel): number => Math.floor(maxInputTokens / WINDOW_PER_SHARE);

export class LocalSession {
  constructor(
    private readonly chat: LocalChat,
    private readonly history: AttachmentHistory,
    private readonly settings: Settings,
  ) {}

  get unsent(): readonly Attachment[] {
    return this.history.list.items.filter((record) => record.isUnsent && !isExpired(record));
  }

  /** A message went out, or the user says that the chips are gone. A chip that was not in that message was removed. */
  forgetUnsent(): Promise<void> {
    return this.history.list.update((records) => records.map((record) => ({ ...record, isUnsent: false })));
  }

  async budget(excerpts: readonly Excerpt[]): Promise<Budget> {
    return this.#budgetFor(loadOfExcerpts(excerpts), [], await this.#share());
  }

  /** A smaller budget, if the user wants one because the unsent chips leave these excerpts no room. */
  async makeRoom(excerpts: readonly Excerpt[]): Promise<Budget | undefined> {
    const load = loadOfExcerpts(excerpts);
    const earlier = this.unsent;
    const loads = earlier.map(loadOfRecord);
    const share = await this.#share();
    const budget = this.#budgetFor(load, loads, share);
    const room = roomOf([...loads, load], share);
    const spareEarlier = loads.every((each) => textTokens(each) <= room);
    if (earlier.length === 0 || (spareEarlier && load.tokens <= budget.tokens)) return undefined;
    const wouldCut = !arriveWhole([...loads, load], share);
    const names = earlier.map(({ serverName, title, tokens }) => `${serverName} · ${title} (${formatTokens(tokens)})`);
    const detail = [
      wouldCut &&
        `A Local session gives each chip the same share and drops what is over it. With room for one chip of your own, that share is ${formatTokens(room)}.`,
      `Chat has not read these yet: ${someOf(names, NAMED_CHIPS)}.`,
      'If you have removed them, or sent them in a Copilot session, they are gone. Otherwise send them first, or remove them and attach everything in one action.',
    ];
    const answer = await this.chat.ask(
      `With this chip, ${wouldCut ? 'chat may cut an attachment' : 'your attachments would be over the budget'}.`,
      detail.filter(Boolean).join('\n\n'),
      {
        'earlier-are-gone': 'The Earlier Ones Are Gone',
        part: spareEarlier && budget.tokens >= LEAST_PART_TOKENS && 'Attach a Part',
        anyway: 'Attach Anyway',
      },
    );
    if (answer === 'earlier-are-gone') await this.forgetUnsent();
    return answer === 'part' ? budget : undefined;
  }

  /** For a snapshot without contents. Its first line survives a cut, and so says what to do then. */
  withSizeNote(envelopes: readonly Envelope[]): Envelope[] {
    const note = sizeSentences(countLines({ text: joined(envelopes) }), byExcerpt(envelopes).size);
    return envelopes.map((each, index) => (index === 0 ? { ...each, opening: `${each.opening} (${note})` } : each));
  }

  /** Which of the user's models take the unsent chips whole. Asking for the models wakes their providers. */
  async describeUnsent(): Promise<string | undefined> {
    const loads = this.unsent.map(loadOfRecord);
    if (loads.length === 0) return undefined;
    const models = await this.#models();
    const namesOf = (fits: boolean): string[] => [
      ...new Set(models.filter((model) => arriveWhole(loads, shareOf(model)) === fits).map(({ name }) => name)),
    ];
    const [fitting, tooSmall] = [namesOf(true), namesOf(false)];
    const sentences = [
      `Chat has not read ${counted(loads.length, 'attachment')} yet (${formatTokens(totalOf(loads))}).`,
      fitting.length > 0 && `That fits ${someOf(fitting)}.`,
      tooSmall.length > 0 && `It would be cut for ${someOf(tooSmall)}.`,
      'Chips that you added yourself are not counted.',
    ];
    return sentences.filter(Boolean).join(' ');
  }

  /** A model that stands for an automatic choice has no window of its own. */
  async #models(): Promise<ChatModel[]> {
    return (await this.chat.models()).filter((model) => shareOf(model) > 0);
  }

  /** That of the largest of the user's models. Where chat names none, the setting has to stand for it. */
  async #share(): Promise<number> {
    const shares = (await this.#models()).map(shareOf);
    return shares.length > 0 ? Math.max(...shares) : this.settings.get('attach.tokenBudget');
  }

  #budgetFor(load: Load, earlier: readonly Load[], share: number): Budget {
    const ceiling = roomOf([...earlier, load], share) + load.images * IMAGE_TOKENS;
    return { tokens: Math.min(this.settings.get('attach.tokenBudget') - totalOf(earlier), ceiling), ceiling };
  }
}
