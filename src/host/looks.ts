import * as vscode from 'vscode';
import { oneLine } from '../core/model/escape';

/** The fields of a tree item. */
export type Looks = Readonly<vscode.TreeItem>;

/** A screen reader would otherwise read out the whole tooltip. */
export function toTreeItem(looks: Looks): vscode.TreeItem {
  const label = typeof looks.label === 'object' ? looks.label.label : looks.label;
  const spoken = [label, looks.description].filter((part) => typeof part === 'string' && part !== '');
  return Object.assign(new vscode.TreeItem(''), looks, { accessibilityInformation: { label: spoken.join(', ') } });
}

export function icon(name: string, color?: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(name, color === undefined ? undefined : new vscode.ThemeColor(color));
}

/** A plain string: the editor renders nothing in it. */
export function tooltip(...lines: (string | false | undefined)[]): string {
  return lines.flatMap((line) => (line ? [oneLine(line, 1000)] : [])).join('\n');
}
