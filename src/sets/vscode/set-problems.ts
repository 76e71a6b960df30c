import * as vscode from 'vscode';
import type { App } from '../../app';
import { problemOfItem } from '../set-reader';
import { throttle } from '../../base/throttle';
import { oneLine } from '../../base/escape';

const REST_MS = 200;
const { Error: ERROR, Warning: WARNING } = vscode.DiagnosticSeverity;

function diagnostic(line: number, message: string, severity: vscode.DiagnosticSeverity): vscode.Diagnostic {
  const wholeLine = new vscode.Range(line, 0, line, Number.MAX_SAFE_INTEGER);
  return Object.assign(new vscode.Diagnostic(wholeLine, oneLine(message, 1000), severity), { source: 'MCP Resources' });
}

/** Marks each broken or missing set and item on its line, once the sets are in use or their file is open. */
export function registerSetProblems(app: Pick<App, 'sets' | 'setReader' | 'log'>): vscode.Disposable {
  const { sets, setReader, log } = app;
  const collection = vscode.languages.createDiagnosticCollection('mcpResources.sets');
  const mark = async (): Promise<void> => {
    const files = (await sets.files()).filter(({ folder }) => folder);
    collection.clear();
    for (const { path, problem, sets: own } of files) {
      const found = problem ? [diagnostic(problem.line, problem.message, ERROR)] : [];
      for (const set of own) {
        if (set.problem) found.push(diagnostic(set.line, set.problem, ERROR));
        for (const item of set.items) {
          // Chat can read the problems, so they hold no words of a server.
          const missing =
            setReader.whyMissing(set, item) &&
            'This item could not be read. Its row in the MCP Resources view says why.';
          const message = problemOfItem(set, item) ?? missing;
          if (message) found.push(diagnostic(item.line, message, item.member ? WARNING : ERROR));
        }
      }
      collection.set(vscode.Uri.file(path), found);
    }
  };
  const refresh = throttle(REST_MS, () => mark().catch(log.error));
  const noteDocument = ({ uri }: vscode.TextDocument): void => {
    if (sets.places.some(({ path }) => path === uri.fsPath)) refresh();
  };
  for (const document of vscode.workspace.textDocuments) noteDocument(document);
  return vscode.Disposable.from(
    collection,
    sets.onDidChange(refresh),
    setReader.onDidRead(refresh),
    vscode.workspace.onDidOpenTextDocument(noteDocument),
  );
}
