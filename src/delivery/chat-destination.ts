import { basename } from 'node:path';
import { digestOf } from '../base/json-digest';
import type { Attachment } from './attachment-record';
import { toChip } from './chips';
import { CHUNK_BYTES } from './chunks';
import { contentsOf } from './contents';
import type { Action, Destination } from './destination';
import { byExcerpt, type Envelope } from './envelope';
import { chosenSecrets, type Excerpt } from './excerpt';
import type { AttachmentHistory } from './history';
import type { LocalSession } from './local-session';
import { omissionNotes } from './news';
import type { Group, LeftOut } from './request';

/** A Copilot session does not tell when a message is sent. For this long, a chip may still be in the prompt. */
const DRAFT_MS = 10 * 60_000;

/** Equal for excerpts that would make the same chip, but for the time of the read. */
function signatureOf(excerpts: readonly Excerpt[], isRedacted: boolean, group: Group | undefined): string {
  const parts = excerpts.map(({ item: { ref, provenance, form, conversions, changes, note }, ...chosen }) => {
    const before = form.type === 'difference' ? form.before?.sha256 : undefined;
    return [ref, provenance.uri, provenance.sha256, before, chosen, conversions, changes, note];
  });
  return digestOf([parts, isRedacted, group?.name]);
}

const holdsSecrets = (excerpt: Excerpt): boolean => chosenSecrets(excerpt).length > 0;

/** Chips in chat. */
export class ChatDestinations {
  /** This window's records, and what each of them says that it lacks. */
  readonly #bySignature = new Map<string, { readonly id: string; readonly notes: string }>();

  constructor(
    private readonly addChips: (files: readonly string[], images: readonly string[]) => Promise<void>,
    private readonly history: AttachmentHistory,
  ) {}

  /** For one action. `local` is given where Local sessions are the default. */
  open({ group, ...action }: Action, local?: LocalSession): Destination<Attachment> {
    return {
      ...action,
      method: 'attach',
      toChat: true,
      takesImages: true,
      chunkBytes: CHUNK_BYTES,
      budget: (excerpts) => local?.budget(excerpts) ?? action.budget(excerpts),
      makeRoom: async (excerpts, shouldRedact) => {
        const same = this.#bySignature.get(signatureOf(excerpts, shouldRedact && excerpts.some(holdsSecrets), group));
        return local?.unsent.some(({ id }) => id === same?.id) ? undefined : local?.makeRoom(excerpts);
      },
      send: (envelopes, leftOut) => this.#send(envelopes, leftOut, group, local),
    };
  }

  async #send(
    envelopes: readonly Envelope[],
    leftOut: readonly LeftOut[],
    group: Group | undefined,
    local: LocalSession | undefined,
  ): Promise<Attachment> {
    const { history } = this;
    const isRedacted = envelopes.some(({ excerpt, changes }) => holdsSecrets(excerpt) && changes.includes('redacted'));
    const signature = signatureOf([...byExcerpt(envelopes).keys()], isRedacted, group);
    const notes = omissionNotes(leftOut);
    const inPrompt = local?.unsent ?? history.list.items.filter(({ at }) => Date.now() - at < DRAFT_MS);
    const head = contentsOf(envelopes, notes);
    const chip = toChip(local && !head ? local.withSizeNote(envelopes) : envelopes, {
      head,
      taken: inPrompt.map(({ file }) => basename(file)),
      groupName: group?.name,
    });
    // Chat shows one chip for one file, so the same content is not there twice.
    const same = this.#bySignature.get(signature);
    const record =
      inPrompt.find(({ id }) => id === same?.id && same.notes === notes.join()) ??
      (await history.add(chip, { by: 'user', isUnsent: local !== undefined, group: group?.key }));
    this.#bySignature.set(signature, { id: record.id, notes: notes.join() });
    const pathOf = (file: string): string => history.snapshots.pathOf(file);
    await this.addChips([pathOf(record.file)], record.imageFiles.map(pathOf));
    return record;
  }
}
