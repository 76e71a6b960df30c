import type * as vscode from 'vscode';
import { registerCommands } from '../editor/commands';
import { choose } from '../editor/quick-input';
import { changeSetting, settings } from '../editor/platform/settings';

const ORDERS = [
  ['name', 'Name'],
  ['priority', 'Priority'],
  ['lastModified', 'Last modified'],
  ['server', 'The server’s own order'],
] as const;

const AUDIENCES = [
  ['all', 'Everything'],
  ['user', 'What is for the user'],
  ['assistant', 'What is for the assistant'],
] as const;

function chooseValue<Value>(
  title: string,
  current: Value,
  labels: readonly (readonly [Value, string])[],
): Promise<Value> {
  const rows = labels.map(([value, label]) => ({
    label,
    value,
    description: value === current ? 'current' : undefined,
  }));
  return choose(rows, { title });
}

export function registerArrangementCommands(): vscode.Disposable {
  return registerCommands({
    async sort() {
      await changeSetting('tree.sortBy', await chooseValue('Sort By', settings.get('tree.sortBy'), ORDERS));
    },
    async filterByAudience() {
      await changeSetting(
        'tree.audience',
        await chooseValue('Filter by Audience', settings.get('tree.audience'), AUDIENCES),
      );
    },
  });
}
