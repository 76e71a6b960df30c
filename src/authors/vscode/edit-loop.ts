import * as vscode from 'vscode';
import type { App } from '../../app';
import { watchPattern } from '../../config/dev-watch';
import type { Server } from '../../servers/server';

/** A save, or a build, writes several files. */
const GATHER_MS = 400;

function watchSources(server: Server, onError: (error: unknown) => void): vscode.Disposable {
  const { patterns = [], folder } = server.session.server.devWatch ?? {};
  const open = vscode.workspace.workspaceFolders?.map(({ uri }) => uri.fsPath) ?? [];
  const folders = folder === undefined && open.length > 0 ? open : [folder];
  const included = new Set<string>();
  const excluded = new Set<string>();
  let timer: NodeJS.Timeout | undefined;
  const settle = (): void => {
    const changed = [...included].find((file) => !excluded.has(file));
    timer = undefined;
    included.clear();
    excluded.clear();
    if (changed === undefined) return;
    server.session.log(`Restarting, because ${changed} changed.`);
    server.restartAfterEdit().catch(onError);
  };
  const watchers = folders
    .flatMap((each) => patterns.flatMap((pattern) => watchPattern(pattern, each) ?? []))
    .map(({ base, glob, excludes }) => {
      const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(vscode.Uri.file(base), glob));
      const note = ({ fsPath }: vscode.Uri): void => {
        (excludes ? excluded : included).add(fsPath);
        // Not put off by further events, or a log that is written all the time would keep it from ever coming.
        timer ??= setTimeout(settle, GATHER_MS);
      };
      for (const event of [watcher.onDidChange, watcher.onDidCreate, watcher.onDidDelete]) event(note);
      return watcher;
    });
  return vscode.Disposable.from(...watchers, { dispose: () => clearTimeout(timer) });
}

/** Follows `dev.watch` of each server that the user has started. It never starts one. */
export function registerEditLoop({ registry, log }: Pick<App, 'registry' | 'log'>): vscode.Disposable {
  const watching = new Map<Server, { readonly wanted: string; readonly watcher: vscode.Disposable }>();
  const started = new Set<Server>();
  const follow = (server: Server): void => {
    const { state, server: configured } = server.session;
    if (state === 'stopped') started.delete(server);
    else started.add(server);
    const wanted = started.has(server) && vscode.workspace.isTrusted && JSON.stringify(configured.devWatch);
    if (wanted === watching.get(server)?.wanted) return;
    watching.get(server)?.watcher.dispose();
    watching.delete(server);
    if (wanted) watching.set(server, { wanted, watcher: watchSources(server, log.error) });
  };
  return vscode.Disposable.from(
    registry.onDidChange((server) => (server ? [server] : [...started]).forEach(follow)),
    { dispose: () => watching.forEach(({ watcher }) => void watcher.dispose()) },
  );
}
