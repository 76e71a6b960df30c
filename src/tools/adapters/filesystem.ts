// @modelcontextprotocol/server-filesystem
import { setMaxListeners } from 'node:events';
import { unescape } from 'node:querystring';
import { LRUCache } from 'lru-cache';
import { SharedAnswer } from '../../base/shared-work';
import type { ReadRequest } from '../../base/connection';
import { Failure, isFailure, messageOf } from '../../base/failure';
import { GIT_IGNORE, GitIgnore, isGitIgnored } from '../../base/git-ignore';
import type { ResourceEntry } from '../../base/resource';
import { eachInSlices } from '../../base/slices';
import { claimName, counted } from '../../base/wording';
import { type Adapter, type AdapterKind, notUnderstood, type ReadingTools, uriOf } from '../adapter';
import { textOf } from '../results';

const PREFIX = 'folder:///';
const READ = 'read_media_file';
const READ_TEXT = 'read_text_file';
const INFO = 'get_file_info';
const NO_FOLDER = 'No folder is named. Add one to the "args" of this server: roots are not offered.';
const FOLDERS_AT_ONCE = 32;
/** Such a file is read again only when its size or time has changed. FAT gives that time in steps of two seconds. */
const LARGE = { base64Length: 4 << 20, timeStepMs: 2000 };
/** A name with such an extension is taken for a file's. Of the others, this many in a folder are asked about. */
const FILE_NAME = /.\.(?!d$)\d?[a-z][a-z\d]{0,9}$/i;
const MOST_DOUBTFUL = 50;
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

interface Root extends Folder {
  /** What its URIs start with when the server has other folders too, or did in an earlier release. */
  readonly names: readonly string[];
}

interface Walked extends Folder {
  /** Those of the folders above it. */
  readonly rules: GitIgnore;
}

/** What a folder has that is not left out or ignored. */
interface Contents {
  readonly files: string[];
  readonly folders: Walked[];
}

interface FileReply {
  /** None where the reader's copy still holds. */
  readonly blob?: string;
  readonly tool: string;
  /** After every link. */
  readonly realUri?: string | undefined;
  readonly stamp?: string;
}

/** Windows takes a slash too. */
function inside(location: string, names: readonly string[]): string {
  return [location.replace(/[/\\]$/, ''), ...names].join('/');
}

/** The way from a folder down to a `file:` URI. Undefined for a file elsewhere. */
function namesBelow(location: string, fileUri = ''): string[] | undefined {
  const folder = `/${location}/`.replace(/[/\\]+/g, '/');
  const file = unescape(fileUri).replace(/^file:\/+/, '/');
  return file.startsWith(folder) ? file.slice(folder.length).split('/') : undefined;
}

function unlessMissing(error: unknown): undefined {
  if (!/\b(?:ENOENT|ENOTDIR|EISDIR)\b|Parent directory does not exist/.test(messageOf(error))) throw error;
}

class Files implements Adapter {
  readonly #roots = new SharedAnswer((signal) => this.#askForRoots(signal));
  /** Where each of the server's folders really is. */
  readonly #links = new Map<string, string>();
  /** The text of each folder's `.gitignore`, for the many reads of a search. */
  readonly #ignoreFiles = new LRUCache<string, SharedAnswer<string | undefined>>({
    max: 1000,
    memoMethod: (location) => new SharedAnswer((signal) => this.#ignoreFileIn(location, signal)),
  });

  constructor(private readonly tools: ReadingTools) {}

  /** Level by level, so that the top of the tree is there first. */
  async *list(signal: AbortSignal): AsyncGenerator<ResourceEntry[], void> {
    setMaxListeners(2 * FOLDERS_AT_ONCE, signal);
    const roots = await this.#roots.get({ signal });
    const folders: Walked[] = roots.map((root) => ({ ...root, rules: new GitIgnore() }));
    const failures: unknown[] = [];
    const answers: Promise<Contents | undefined>[] = [];
    const files: ResourceEntry[] = [];
    // One folder that is closed to the server does not cost the others.
    const noteFailure = (error: unknown): undefined => {
      if (!isFailure(error, 'upstream') && !isFailure(error, 'too-large')) throw error;
      failures.push(error);
    };
    for (const [at, { path }] of folders.entries()) {
      for (const folder of folders.slice(at + answers.length, at + FOLDERS_AT_ONCE)) {
        const answer = this.#contentsOf(folder, signal).catch(noteFailure);
        // A failure is thrown in its turn.
        answer.catch(() => undefined);
        answers.push(answer);
      }
      const contents = (await answers.shift()) ?? { files: [], folders: [] };
      for (const folder of contents.folders) folders.push(folder);
      const start = uriOf(PREFIX, [...path, '']);
      const isOfFirst = roots.length > 1 && path[0] === roots[0]?.path[0];
      const formerStart = isOfFirst ? uriOf(PREFIX, [...path.slice(1), '']) : undefined;
      await eachInSlices(contents.files, (name) => {
        const formerUri = formerStart && uriOf(formerStart, [name]);
        const mimeType = MEDIA_TYPES.get(name.slice(name.lastIndexOf('.')).toLowerCase());
        files.push({ uri: uriOf(start, [name]), name, mimeType, formerUri });
      });
      if (at % FOLDERS_AT_ONCE === 0 || at === folders.length - 1) yield files.splice(0);
    }
    if (failures.length > 0) {
      const count = counted(failures.length, 'folder');
      throw new Failure('upstream', `${count} could not be read. ${messageOf(failures[0])}`);
    }
  }

  /** A URI outlives a change in the number of folders: it is tried as it would be listed now, and then in the other form. */
  async read(path: readonly string[], request: ReadRequest): ReturnType<Adapter['read']> {
    const { signal, isNamed } = request;
    const steps = path.flatMap((name) => name.split(/[/\\]/));
    const isSound = steps.every((step) => !/^\.{0,2}$/.test(step) && !LEFT_OUT.test(step));
    const roots = isSound ? await this.#roots.get({ signal }) : [];
    const named = roots
      .filter(({ names }) => path.length > 1 && names.includes(path[0] ?? ''))
      .map((root) => ({ root, skipped: 1 }));
    const unnamed = roots.map((root) => ({ root, skipped: 0 }));
    const places = roots.length === 1 ? [...unnamed, ...named] : named.length > 0 ? named : unnamed;
    for (const { root, skipped } of places) {
      if (!isNamed) await this.#refuseIgnored(root, steps.slice(skipped), request);
      const found = await this.#readUnlessHeld(inside(root.location, path.slice(skipped)), request).catch(
        unlessMissing,
      );
      if (!found) continue;
      // A link counts as the file that it leads to, in whichever of the folders that is.
      for (const holder of isNamed ? [] : roots) {
        const real = namesBelow(this.#links.get(holder.location) ?? holder.location, found.realUri);
        const isChecked = holder === root && real?.join('/') === steps.slice(skipped).join('/');
        if (real && !isChecked) await this.#refuseIgnored(holder, real, request);
      }
      const { blob, tool, stamp } = found;
      return { items: blob === undefined ? [] : [{ blob }], tool, stamp };
    }
    throw new Failure('not-found', `The server's folders have no file "${path.join('/')}".`);
  }

  async #refuseIgnored({ location }: Root, file: readonly string[], request: ReadRequest): Promise<void> {
    const ignoreFileIn = (folder: readonly string[]): Promise<string | undefined> =>
      this.#ignoreFiles.memo(inside(location, folder)).get(request);
    if (!file.some((name) => LEFT_OUT.test(name)) && !(await isGitIgnored(file, ignoreFileIn))) return;
    throw new Failure('denied', `${GIT_IGNORE} leaves this file out, so only the user opens it, by its URI.`);
  }

  /** A stamp has the file's real URI on its first line, and then its size and times. */
  async #readUnlessHeld(path: string, { heldStamp, signal }: ReadRequest): Promise<FileReply> {
    const stampOf = async (realUri: string): Promise<string> => {
      const info = textOf(await this.tools.call(INFO, { path }, signal).catch(noBlocks));
      return `${realUri}\n${info.replace(/^accessed: .*/m, '')}`;
    };
    const [heldUri] = heldStamp?.split('\n') ?? [];
    if (heldUri && heldStamp === (await stampOf(heldUri))) return { tool: READ, realUri: heldUri, stamp: heldStamp };
    const startedAt = Date.now();
    const file = await this.#readFile(path, signal);
    if (file.blob.length < LARGE.base64Length || !file.realUri || !this.tools.has(INFO, 'path')) return file;
    const stamp = await stampOf(file.realUri);
    // A later change within the same step of time would leave the stamp as it is.
    const isSettled = Date.parse(/^modified: (.*)/m.exec(stamp)?.[1] ?? '') + LARGE.timeStepMs <= startedAt;
    return isSettled ? { ...file, stamp } : file;
  }

  async #readFile(path: string, signal: AbortSignal): Promise<FileReply & { blob: string }> {
    try {
      // The item gets neither the reply's URI, which is a path of that machine, nor its type, which is a guess from the name.
      const { blob, uri } = (await this.tools.call(READ, { path }, signal)).blocks[0] ?? {};
      if (blob === undefined) throw notUnderstood(READ);
      return { blob, tool: READ, realUri: uri };
    } catch (error) {
      if (!/Invalid tools\/call result/.test(messageOf(error))) throw error;
    }
    // Up to version 2026.7.4, the server finds its own answer invalid for all but pictures and sound.
    const text = textOf(await this.tools.call(READ_TEXT, { path }, signal));
    if (!text.includes('\ufffd')) return { blob: Buffer.from(text).toString('base64'), tool: READ_TEXT };
    const message =
      'This version of server-filesystem gives only pictures, sound and UTF-8. Update it to 2026.8.31 or later.';
    throw new Failure('upstream', message);
  }

  async #ignoreFileIn(location: string, signal: AbortSignal): Promise<string | undefined> {
    const found = await this.#readFile(inside(location, [GIT_IGNORE]), signal).catch(unlessMissing);
    return found && Buffer.from(found.blob, 'base64').toString();
  }

  /** The only folder needs no name, so a colleague may keep it anywhere. */
  async #askForRoots(signal: AbortSignal): Promise<Root[]> {
    const [heading, ...lines] = textOf(await this.tools.call('list_allowed_directories', {}, signal)).split('\n');
    if (!heading?.endsWith(':')) throw notUnderstood('list_allowed_directories');
    const taken = new Set<string>();
    const roots: { location: string; names: string[] }[] = [];
    for (const location of new Set(lines.filter(Boolean))) {
      const last = roots.at(-1);
      const name = claimName(location.split(/[/\\]/).findLast(Boolean) ?? 'root', taken);
      if (last?.names.length === 1 && (await this.#leadsTo(last.location, location, signal))) last.names.push(name);
      else roots.push({ location, names: [name] });
    }
    if (roots.length === 0) throw new Failure('unavailable', NO_FOLDER);
    return roots.map((root) => ({ ...root, path: root.names.slice(0, roots.length > 1 ? 1 : 0) }));
  }

  /** The server names a folder behind a link twice: as it was given, and then as it is. Its search gives real paths. */
  async #leadsTo(link: string, target: string, signal: AbortSignal): Promise<boolean> {
    if (this.#links.has(link) || !this.tools.has('search_files', 'excludePatterns'))
      return this.#links.get(link) === target;
    const values = { path: link, pattern: '*', excludePatterns: ['*/*'] };
    const [found = ''] = textOf(await this.tools.call('search_files', values, signal).catch(noBlocks)).split('\n');
    const real = /^(.*)[/\\]/.exec(found)?.[1];
    if (real !== undefined) this.#links.set(link, real);
    return real === target;
  }

  async #contentsOf({ location, path, rules: above }: Walked, signal: AbortSignal): Promise<Contents> {
    const text = textOf(await this.tools.call('list_directory', { path: location }, signal));
    if (!/^(?:$|\[(?:FILE|DIR)\] )/.test(text)) throw notUnderstood('list_directory');
    // A name may hold a line break.
    const lines = text ? text.split(/\n(?=\[(?:FILE|DIR)\] )/) : [];
    const hasRules = lines.includes(`[FILE] ${GIT_IGNORE}`);
    const rules = hasRules ? above.inside(path, await this.#ignoreFileIn(location, signal)) : above;
    const contents: Contents = { files: [], folders: [] };
    await eachInSlices(lines, (line) => {
      const name = line.slice(line.indexOf(' ') + 1);
      const isFolder = line.startsWith('[DIR]');
      if (LEFT_OUT.test(name) || rules.ignores([...path, name], isFolder)) return;
      if (isFolder) contents.folders.push({ location: inside(location, [name]), path: [...path, name], rules });
      else contents.files.push(name);
    });
    const linked = await this.#linkedFolders(location, contents.files, signal);
    return { ...contents, files: contents.files.filter((name) => !linked.has(name)) };
  }

  /** The server lists a link to a folder as a file. It follows none out of its folders, so the files are listed elsewhere. */
  async #linkedFolders(location: string, files: readonly string[], signal: AbortSignal): Promise<Set<string>> {
    const linked = new Set<string>();
    const doubtful = this.tools.has(INFO, 'path') ? files.filter((name) => !FILE_NAME.test(name)) : [];
    for (const name of doubtful.slice(0, MOST_DOUBTFUL)) {
      const info = await this.tools.call(INFO, { path: inside(location, [name]) }, signal).catch(noBlocks);
      if (/^isDirectory: true$/m.test(textOf(info))) linked.add(name);
    }
    return linked;
  }
}

/** For a question that may go unanswered. */
function noBlocks(error: unknown): { blocks: [] } {
  if (!isFailure(error, 'upstream')) throw error;
  return { blocks: [] };
}

export const filesystem: AdapterKind = {
  prefix: PREFIX,
  recognise: (tools) =>
    tools.has('list_allowed_directories') &&
    tools.has('list_directory', 'path') &&
    tools.has(READ, 'path') &&
    new Files(tools),
};
