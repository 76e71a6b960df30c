import * as vscode from 'vscode';
import type { App } from '../../app';
import { canHold, type ContextSet, type NewMember, type SetPlace } from '../set-library';
import type { ResourceRequest } from '../../delivery/request';
import { reportLeftOut } from '../../delivery/vscode/reviewer';
import type { Target } from '../../servers/target';
import { parseMediaType } from '../../content/media-type';
import { plainLabel, plainMessage } from '../../base/escape';
import { Failure } from '../../base/failure';
import { counted, someOf } from '../../base/wording';
import { nameProblem, type SetItem } from '../set-file';
import { saveOpenCopy } from '../../editor/open-file';
import { flash, whileShowingProgress } from '../../editor/progress';
import { choose, confirm, type Option, typeText } from '../../editor/quick-input';
import { sectionNamesIn } from '../../content/selection';

export function membersOf({ server, uri, selection, note }: Target): NewMember[] {
  const sections = sectionNamesIn(selection);
  return sections ? sections.map((section) => ({ server, uri, section, note })) : [{ server, uri, note }];
}

/** Only where there are several. */
export function folderOfSet({ folder }: ContextSet): string | undefined {
  if (!folder) return 'sample';
  return (vscode.workspace.workspaceFolders?.length ?? 0) > 1 ? folder.name : undefined;
}

export function setOption(set: ContextSet): Option<ContextSet> {
  return {
    label: `$(layers) ${plainLabel(set.name)}`,
    description: plainLabel([counted(set.items.length, 'item'), folderOfSet(set)].filter(Boolean).join(' · ')),
    detail: set.description && plainLabel(set.description),
    value: set,
  };
}

function mayHaveSections({ server, uri, content }: Target): boolean {
  const type = content?.items[0]?.mimeType ?? server.lists.catalog.resources.find(uri)?.mimeType;
  return parseMediaType(type)?.essence === 'text/markdown' || /\.(?:md|markdown|docx)$/i.test(uri);
}

/** The questions with which the user makes and changes sets, so that nobody has to write the file. */
export class SetEditor {
  constructor(private readonly app: Pick<App, 'sets' | 'setReader'>) {}

  /** Of one document, it first asks whether all of it is meant. */
  async addTargets(targets: readonly Target[]): Promise<void> {
    const [only] = targets;
    const isDocument = only && targets.length === 1 && !sectionNamesIn(only.selection) && mayHaveSections(only);
    await this.add(isDocument ? [await this.#pickSection(only)] : targets.flatMap(membersOf));
  }

  async add(members: readonly NewMember[]): Promise<void> {
    const existing = (await this.app.sets.all()).filter(
      (set) => set.folder && !set.problem && members.every((member) => canHold(set, member)),
    );
    const options = [...existing.map(setOption), { label: '$(add) New Set…', value: undefined }];
    const set =
      existing.length > 0 ? await choose<ContextSet | undefined>(options, { title: 'Add to Set' }) : undefined;
    await (set ? this.#addTo(set, set.name, members) : this.#addToNew(members));
  }

  /** Makes a new set of what would be attached. */
  async save({ targets, leftOut = [], fit }: ResourceRequest): Promise<void> {
    void reportLeftOut(leftOut, targets.length > 0 ? undefined : 'Nothing was saved');
    if (targets.length === 0) return;
    await this.#addToNew(targets.flatMap(membersOf));
    if (!fit && !targets.some(({ selection }) => selection?.type === 'spans')) return;
    void vscode.window.showInformationMessage(
      'A set names whole resources and sections, so it has all of each resource of which you chose a part.',
    );
  }

  async rename(set: ContextSet): Promise<void> {
    const name = await this.#askName('Rename Set', set, set.name);
    await saveOpenCopy(set.path);
    await this.app.sets.rename(set, name);
  }

  async remove(set: ContextSet): Promise<void> {
    await confirm(`Remove the set "${set.name}"?`, `It is taken out of ${set.path}.`, 'Remove');
    await saveOpenCopy(set.path);
    await this.app.sets.remove(set);
  }

  async removeItems(set: ContextSet, items: readonly SetItem[]): Promise<void> {
    await saveOpenCopy(set.path);
    await this.app.sets.removeItems(set, items);
  }

  async #addToNew(members: readonly NewMember[]): Promise<void> {
    const place = await this.#pickPlace(members);
    await this.#addTo(place, await this.#askName('New Set', place), members);
  }

  async #addTo(place: SetPlace, name: string, members: readonly NewMember[]): Promise<void> {
    await saveOpenCopy(place.path);
    const before = (await this.app.sets.all()).find((set) => set.path === place.path && set.name === name);
    const count = await this.app.sets.add(place, name, members);
    flash(plainLabel(count > 0 ? `${counted(count, 'item')} added to ${name}` : `Already in ${name}`));
    const named = new Set(before?.servers.values());
    const own = [...new Set(members.map(({ server }) => server))].filter(
      (server) => server.session.server.scope === 'user' && !named.has(server),
    );
    if (own.length === 0) return;
    const which = `${own.length > 1 ? 'servers' : 'a server'} named ${someOf(own.map((server) => server.name))}`;
    void vscode.window.showInformationMessage(
      plainMessage(`To use "${name}", your colleagues need ${which}. The repository does not have your configuration.`),
    );
  }

  async #pickSection(target: Target): Promise<NewMember> {
    const { server, uri } = target;
    const sections = await whileShowingProgress('Reading', (signal) => this.app.setReader.outlineOf(target, signal));
    if (sections.length <= 1) return { server, uri };
    const options = sections.map(({ level, title, name }) => ({
      label: '\u2003'.repeat(Math.max(0, level - 1)) + plainLabel(title),
      value: name,
    }));
    const section = await choose<string | undefined>(
      [{ label: '$(file) The whole resource', value: undefined }, ...options],
      { title: 'Add to Set', placeholder: 'The whole resource, or one section with those under it' },
    );
    return { server, uri, section };
  }

  async #pickPlace(members: readonly NewMember[]): Promise<SetPlace> {
    const all = this.app.sets.places;
    const places = all.filter((place) => members.every((member) => canHold(place, member)));
    const first = places[0] ?? all[0];
    if (!first) {
      const message = 'A set is kept in a workspace folder. Open a folder and trust it, or use Pin instead.';
      throw new Failure('denied', message);
    }
    const options = places.map((place) => ({ label: plainLabel(place.folder?.name ?? ''), value: place }));
    return places.length <= 1 ? first : choose(options, { title: 'New Set', placeholder: 'In which folder?' });
  }

  async #askName(title: string, { path }: SetPlace, current = ''): Promise<string> {
    const taken = (await this.app.sets.all()).filter((set) => set.path === path && set.name !== current);
    const prompt = 'A short name. The set is kept in .vscode/mcp-context.json, which you can commit for your team.';
    const typed = await typeText({ title, prompt, value: current }, (text) => {
      const isTaken = taken.some(({ name }) => name.toLowerCase() === text.trim().toLowerCase());
      return isTaken ? 'Another set has this name.' : nameProblem(text.trim());
    });
    return typed.trim();
  }
}
