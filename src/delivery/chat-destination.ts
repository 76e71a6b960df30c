import { basename } from 'node:path';
import { toChip } from './chips';
import type { Draft } from './draft';
import { LONG_LINES } from './envelope';
import { chosenSecrets, IMAGE_TOKENS, tokensOf } from '../content/excerpts';
import { digestOf } from '../base/json-digest';
import type { Attachment } from './attachment-record';
import type { Settings } from '../config/settings';
import type { Request } from './deliver';
import type { Destination, Progress, Reviewer } from './destination';
import type { AttachmentHistory } from './history';

/** Chat gives all attachments a sixth of the window, as it counts tokens. An eighth leaves room for its own framing. */
const WINDOW_PER_SHARE = 8;
/** A part that is smaller than this holds little more than its label. */
const LEAST_PART_TOKENS = 500;

export interface ChatModel {
  readonly name: string;
  readonly maxInputTokens: number;
}

export interface Crowding {
  readonly earlier: readonly Attachment[];
  /** The tokens that chat would give to each chip. */
  readonly room: number;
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
const loadOfDrafts = (drafts: readonly Draft[]): Load => ({
  tokens: tokensOf(drafts),
  images: drafts.filter(({ image }) => image).length,
});
const textTokens = ({ tokens, images }: Load): number => tokens - images * IMAGE_TOKENS;
const chipCount = (loads: readonly Load[]): number => loads.reduce((sum, { images }) => sum + 1 + images, 0);

/** The share that these chips need to arrive whole. Chat splits it equally, and what one leaves goes to no other. */
function shareNeeded(loads: readonly Load[]): number {
  const total = loads.reduce((sum, { tokens }) => sum + tokens, 0);
  return Math.max(total, chipCount(loads) * Math.max(0, ...loads.map(textTokens)));
}

const shareOf = ({ maxInputTokens }: ChatModel): number => Math.floor(maxInputTokens / WINDOW_PER_SHARE);
/** A model that stands for an automatic choice has no window of its own. */
const withWindow = (models: readonly ChatModel[]): ChatModel[] => models.filter((model) => shareOf(model) > 0);

/** Which of the user's models take the unsent chips whole. */
export function modelsFor(
  unsent: readonly Attachment[],
  models: readonly ChatModel[],
): { fitting: ChatModel[]; tooSmall: ChatModel[] } {
  const needed = shareNeeded(unsent.map(loadOfRecord));
  return {
    fitting: withWindow(models).filter((model) => shareOf(model) >= needed),
    tooSmall: withWindow(models).filter((model) => shareOf(model) < needed),
  };
}

/** Equal for drafts that would make the same chip, but for the time of the read. */
function signatureOf(drafts: readonly Draft[], setName: string | undefined): string {
  const parts = drafts.map((draft) => {
    const { ref, provenance, before, spans, changes, shouldRedact } = draft;
    const isRedacted = shouldRedact === true && chosenSecrets(draft).length > 0;
    return [ref, provenance.uri, provenance.sha256, before?.sha256, spans, changes, isRedacted];
  });
  return digestOf([parts, setName]);
}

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
  open(reviewer: Reviewer, progress: Progress, set?: Request['set']): Destination<Attachment> {
    const setName = set?.name;
    return {
      method: 'attach',
      toChat: true,
      takesImages: true,
      alterations: [LONG_LINES],
      reviewer,
      progress,
      budget: async (drafts) => this.#budgetFor(loadOfDrafts(drafts), [], await this.#share()),
      makeRoom: async (drafts) => (this.#twinOf(drafts, setName) ? undefined : this.#makeRoom(loadOfDrafts(drafts))),
      send: async (envelopes) => {
        const { history } = this;
        const drafts = envelopes.map(({ draft }) => draft);
        const taken = history.unsent.map(({ file }) => basename(file));
        // Chat shows one chip for one file, so the same content is not there twice.
        const record =
          this.#twinOf(drafts, setName) ??
          (await history.add(toChip(envelopes, taken, setName), envelopes, {
            by: 'user',
            isUnsent: true,
            set: set?.key,
          }));
        this.#bySignature.set(signatureOf(drafts, setName), record.id);
        const pathOf = (file: string): string => history.snapshots.pathOf(file);
        await this.chat.addChips([pathOf(record.file)], record.imageFiles.map(pathOf));
        return record;
      },
    };
  }

  /** The setting, or less where even the largest of the user's models takes less. */
  async #share(): Promise<number> {
    const shares = withWindow(await this.chat.models()).map(shareOf);
    return Math.min(this.settings.get('attach.tokenBudget'), shares.length > 0 ? Math.max(...shares) : Infinity);
  }

  #budgetFor(load: Load, earlier: readonly Load[], share: number): number {
    const room = Math.floor(share / chipCount([...earlier, load]));
    const left = share - earlier.reduce((sum, { tokens }) => sum + tokens, 0);
    return Math.min(left, room + load.images * IMAGE_TOKENS);
  }

  #twinOf(drafts: readonly Draft[], setName: string | undefined): Attachment | undefined {
    const id = this.#bySignature.get(signatureOf(drafts, setName));
    return this.history.unsent.find((record) => record.id === id);
  }

  async #makeRoom(load: Load): Promise<number | undefined> {
    const earlier = this.history.unsent;
    const loads = earlier.map(loadOfRecord);
    const share = await this.#share();
    if (earlier.length === 0 || shareNeeded([...loads, load]) <= share) return undefined;
    const room = Math.floor(share / chipCount([...loads, load]));
    const budget = this.#budgetFor(load, loads, share);
    const canShrink = budget >= LEAST_PART_TOKENS && loads.every((each) => textTokens(each) <= room);
    const answer = await this.chat.askAboutCrowding({ earlier, room, canShrink });
    if (answer === 'earlier-are-gone') await this.history.forgetUnsent();
    return answer === 'part' ? budget : undefined;
  }
}
