import { basename } from 'node:path';
import { digestOf } from '../base/json-digest';
import type { Settings } from '../config/settings';
import type { Attachment } from './attachment-record';
import { toChip, withSizeNote } from './chips';
import type { Budget, Destination, Progress, Reviewer } from './destination';
import type { Envelope } from './envelope';
import { chosenSecrets, type Excerpt, IMAGE_TOKENS, tokensOf } from './excerpt';
import { LEAST_PART_TOKENS } from './fitting';
import type { AttachmentHistory } from './history';
import { imageOf } from './prepared-item';
import type { Group } from './request';

/** Chat gives all attachments a sixth of the window. The rest of this is for its own framing. */
const WINDOW_PER_SHARE = 6.25;
/** We cannot see the user's own chips, and leave room for this many. */
const OTHER_CHIPS = 1;

export interface ChatModel {
  readonly name: string;
  readonly maxInputTokens: number;
}

export interface Crowding {
  readonly earlier: readonly Attachment[];
  /** The tokens that chat would give to each chip. Undefined where it would cut none, and only the budget is passed. */
  readonly room: number | undefined;
  /** Whether the earlier chips stay whole if the new one is small enough. */
  readonly canShrink: boolean;
}

/** What the application needs of a chat. */
export interface ChatPort {
  /** The models that the user can choose from. Which one is chosen, chat does not tell. */
  models(): Promise<readonly ChatModel[]>;
  addChips(files: readonly string[], images: readonly string[]): Promise<void>;
  askAboutCrowding(crowding: Crowding): Promise<'earlier-are-gone' | 'part' | 'anyway'>;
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

/** What each chip gets. Chat splits its share equally, and what one chip leaves goes to no other. */
function roomOf(loads: readonly Load[], share: number): number {
  return Math.floor(share / loads.reduce((count, { images }) => count + 1 + images, OTHER_CHIPS));
}

function arriveWhole(loads: readonly Load[], share: number): boolean {
  return loads.every((load) => textTokens(load) <= roomOf(loads, share));
}

const shareOf = ({ maxInputTokens }: ChatModel): number => Math.floor(maxInputTokens / WINDOW_PER_SHARE);
/** A model that stands for an automatic choice has no window of its own. */
const withWindow = (models: readonly ChatModel[]): ChatModel[] => models.filter((model) => shareOf(model) > 0);

/** Which of the user's models take the unsent chips whole. */
export function modelsFor(
  unsent: readonly Attachment[],
  models: readonly ChatModel[],
): { fitting: ChatModel[]; tooSmall: ChatModel[] } {
  const fits = (model: ChatModel): boolean => arriveWhole(unsent.map(loadOfRecord), shareOf(model));
  return { fitting: withWindow(models).filter(fits), tooSmall: withWindow(models).filter((model) => !fits(model)) };
}

/** Equal for excerpts that would make the same chip, but for the time of the read. */
function signatureOf(excerpts: readonly Excerpt[], isRedacted: boolean, group: Group | undefined): string {
  const parts = excerpts.map(({ item: { ref, provenance, form, conversions, changes }, part }) => {
    const before = form.type === 'difference' ? form.before?.sha256 : undefined;
    return [ref, provenance.uri, provenance.sha256, before, part, conversions, changes];
  });
  return digestOf([parts, isRedacted, group?.name]);
}

const holdsSecrets = (excerpt: Excerpt): boolean => chosenSecrets(excerpt).length > 0;

/** Chips in chat. Its budget covers every chip of ours that is not sent yet. */
export class ChatDestinations {
  /** The ids of this window's records. */
  readonly #bySignature = new Map<string, string>();

  constructor(
    private readonly chat: ChatPort,
    private readonly history: AttachmentHistory,
    private readonly settings: Settings,
  ) {}

  /** For one action. */
  open(reviewer: Reviewer, progress: Progress, group?: Group): Destination<Attachment> {
    return {
      method: 'attach',
      toChat: true,
      takesImages: true,
      alterations: ['long-lines'],
      reviewer,
      progress,
      budget: async (excerpts) => this.#budgetFor(loadOfExcerpts(excerpts), [], await this.#share()),
      makeRoom: async (excerpts, shouldRedact) => {
        const signature = signatureOf(excerpts, shouldRedact && excerpts.some(holdsSecrets), group);
        return this.#unsentWith(signature) ? undefined : this.#makeRoom(loadOfExcerpts(excerpts));
      },
      send: (envelopes) => this.#send(envelopes, group),
    };
  }

  async #send(envelopes: readonly Envelope[], group: Group | undefined): Promise<Attachment> {
    const { history } = this;
    const isRedacted = envelopes.some(({ excerpt, changes }) => holdsSecrets(excerpt) && changes.includes('redacted'));
    const signature = signatureOf(
      envelopes.map(({ excerpt }) => excerpt),
      isRedacted,
      group,
    );
    const taken = history.unsent.map(({ file }) => basename(file));
    const chip = toChip(withSizeNote(envelopes), taken, group?.name);
    // Chat shows one chip for one file, so the same content is not there twice.
    const record =
      this.#unsentWith(signature) ?? (await history.add(chip, { by: 'user', isUnsent: true, group: group?.key }));
    this.#bySignature.set(signature, record.id);
    const pathOf = (file: string): string => history.snapshots.pathOf(file);
    await this.chat.addChips([pathOf(record.file)], record.imageFiles.map(pathOf));
    return record;
  }

  /** That of the largest of the user's models. Where chat names none, the setting has to stand for it. */
  async #share(): Promise<number> {
    const shares = withWindow(await this.chat.models()).map(shareOf);
    return shares.length > 0 ? Math.max(...shares) : this.settings.get('attach.tokenBudget');
  }

  #budgetFor(load: Load, earlier: readonly Load[], share: number): Budget {
    const ceiling = roomOf([...earlier, load], share) + load.images * IMAGE_TOKENS;
    return { tokens: Math.min(this.settings.get('attach.tokenBudget') - totalOf(earlier), ceiling), ceiling };
  }

  #unsentWith(signature: string): Attachment | undefined {
    const id = this.#bySignature.get(signature);
    return this.history.unsent.find((record) => record.id === id);
  }

  async #makeRoom(load: Load): Promise<Budget | undefined> {
    const earlier = this.history.unsent;
    const loads = earlier.map(loadOfRecord);
    const share = await this.#share();
    const budget = this.#budgetFor(load, loads, share);
    const room = roomOf([...loads, load], share);
    const spareEarlier = loads.every((each) => textTokens(each) <= room);
    if (earlier.length === 0 || (spareEarlier && load.tokens <= budget.tokens)) return undefined;
    const canShrink = spareEarlier && budget.tokens >= LEAST_PART_TOKENS;
    const wouldCut = !arriveWhole([...loads, load], share);
    const answer = await this.chat.askAboutCrowding({ earlier, room: wouldCut ? room : undefined, canShrink });
    if (answer === 'earlier-are-gone') await this.history.forgetUnsent();
    return answer === 'part' ? budget : undefined;
  }
}
