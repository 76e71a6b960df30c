// @modelcontextprotocol/server-filesystem
import { setMaxListeners } from 'node:events';
import { Failure, isFailure, messageOf } from '../../base/failure';
import type { ResourceEntry } from '../../base/resource';
import { inSlices } from '../../base/slices';
import { counted } from '../../base/wording';
import { type Adapter, type AdapterKind, notUnderstood, type ReadingTools, SharedAnswer, uriOf } from '../adapter';
import { textOf } from '../results';

const PREFIX = 'folder:///';
const READ = 'read_media_file';
const FOLDERS_AT_ONCE = 32;
/** Version control and installed packages. Windows ignores the dots and spaces that end a name. */
const LEFT_OUT = /^(?:\.git|\.hg|\.svn|node_modules|bower_components|\.venv|site-packages|__pycache__)[. ]*$/i;
/** A search does not read what is listed as one of these. */
const MEDIA_TYPES = new Map([
  ...['png', 'gif', 'webp', 'avif', 'bmp', 'jpeg'].map((name) => [`.${name}`, `image/${name}`] as const),
  ...['wav', 'flac'].map((name) => [`.${name}`, `audio/${name}`] as const),
  ...['mp4', 'webm'].map((name) => [`.${name}`, `video/${name}`] as const),
  ['.jpg', 'image/jpeg'],
  ['.mp3', 'audio/mpeg'],
]);

interface Folder {
  /** On the server's machine. */
  readonly location: string;
  /** In URIs. */
  readonly path: readonly string[];
}

/** The only folder needs no name, so a colleague may keep it anywhere. Several go by their last segments. */
function named(locations: readonly string[]): Folder[] {
  const taken = new Set<string>();
  return locations.map((location) => {
    const last = location.split(/[/\\]/).findLast(Boolean) ?? 'root';
    let name = last;
    for (let count = 2; taken.has(name); count++) name = `${last}-${count}`;
    taken.add(name);
    return { location, path: locations.length > 1 ? [name] : [] };
  });
}

/** Windows takes a slash too. */
function inside(location: string, names: readonly string[]): string {
  return [location.replace(/[/\\]$/, ''), ...names].join('/');
}

class Files implements Adapter {
  readonly #roots = new SharedAnswer((signal) => this.#askForRoots(signal));

  constructor(private readonly tools: ReadingTools) {}

  /** Level by level, so that the top of the tree is there first. */
  async *list(signal: AbortSignal): AsyncGenerator<ResourceEntry[], void> {
    setMaxListeners(2 * FOLDERS_AT_ONCE, signal);
    const folders = [...(await this.#roots.get({ signal }))];
    const failures: unknown[] = [];
    const answers: Promise<string[]>[] = [];
    const files: ResourceEntry[] = [];
    for (const [at, { location, path }] of folders.entries()) {
      for (const folder of folders.slice(at + answers.length, at + FOLDERS_AT_ONCE)) {
        const answer = this.#linesOf(folder, failures, signal);
        // A failure is thrown in its turn.
        answer.catch(() => undefined);
        answers.push(answer);
      }
      const lines = (await answers.shift()) ?? [];
      const start = path.length > 0 ? `${uriOf(PREFIX, path)}/` : PREFIX;
      await inSlices(0, lines.length, (index) => {
        const line = lines[index] ?? '';
        const name = line.slice(line.indexOf(' ') + 1);
        if (LEFT_OUT.test(name)) return;
        if (line.startsWith('[DIR]')) folders.push({ location: inside(location, [name]), path: [...path, name] });
        else files.push({ uri: uriOf(start, [name]), name, mimeType: mediaTypeOf(name) });
      });
      if (at % FOLDERS_AT_ONCE === 0 || at === folders.length - 1) yield files.splice(0);
    }
    if (failures.length > 0) {
      throw new Failure(
        'upstream',
        `${counted(failures.length, 'folder')} could not be read. ${messageOf(failures[0])}`,
      );
    }
  }

  async read(path: readonly string[], { signal }: { signal: AbortSignal }): ReturnType<Adapter['read']> {
    const root = (await this.#roots.get({ signal })).find((each) => each.path.every((name) => name === path[0]));
    const names = path.slice(root?.path.length);
    const missing = new Failure('not-found', `The server's folders have no file "${path.join('/')}".`);
    const steps = names.flatMap((name) => name.split(/[/\\]/));
    if (!root || steps.some((step) => /^\.{0,2}$/.test(step) || LEFT_OUT.test(step))) throw missing;
    const values = { path: inside(root.location, names) };
    const { blocks } = await this.tools.call(READ, values, signal).catch((error: unknown) => {
      throw /\b(?:ENOENT|ENOTDIR)\b|Parent directory does not exist/.test(messageOf(error)) ? missing : error;
    });
    // Its URI and its type are left behind: the first is a path of that machine, and the second a guess from the name.
    const blob = blocks[0]?.blob;
    if (blob === undefined) throw notUnderstood(READ);
    return { item: { blob }, tool: READ };
  }

  async #askForRoots(signal: AbortSignal): Promise<Folder[]> {
    const [heading, ...lines] = textOf(await this.tools.call('list_allowed_directories', {}, signal)).split('\n');
    if (!heading?.endsWith(':')) throw notUnderstood('list_allowed_directories');
    const locations = [...new Set(lines.filter(Boolean))];
    if (locations.length > 0) return named(locations);
    throw new Failure(
      'unavailable',
      'No folder is named. Add one to the "args" of this server: roots are not offered.',
    );
  }

  /** One folder that is closed to the server does not cost the others. */
  async #linesOf({ location }: Folder, failures: unknown[], signal: AbortSignal): Promise<string[]> {
    let text: string;
    try {
      text = textOf(await this.tools.call('list_directory', { path: location }, signal));
    } catch (error) {
      if (!isFailure(error, 'upstream') && !isFailure(error, 'too-large')) throw error;
      failures.push(error);
      return [];
    }
    if (text === '') return [];
    if (!/^\[(?:FILE|DIR)\] /.test(text)) throw notUnderstood('list_directory');
    // A name may hold a line break.
    return text.split(/\n(?=\[(?:FILE|DIR)\] )/);
  }
}

function mediaTypeOf(name: string): string | undefined {
  return MEDIA_TYPES.get(name.slice(name.lastIndexOf('.')).toLowerCase());
}

export const filesystem: AdapterKind = {
  prefix: PREFIX,
  recognise: (tools) =>
    tools.has('list_allowed_directories') && tools.has('list_directory', 'path') && tools.has(READ, 'path')
      ? new Files(tools)
      : undefined,
};
