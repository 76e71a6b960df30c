import * as vscode from 'vscode';
import { oneLine } from '../base/escape';

/** A screen reader would otherwise read out the whole tooltip. */
export function toTreeItem(fields: Readonly<vscode.TreeItem>): vscode.TreeItem {
  const label = typeof fields.label === 'object' ? fields.label.label : fields.label;
  const spoken = [label, fields.description].filter((part) => typeof part === 'string' && part !== '');
  return Object.assign(new vscode.TreeItem(''), fields, { accessibilityInformation: { label: spoken.join(', ') } });
}

export function icon(name: string, color?: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(name, color === undefined ? undefined : new vscode.ThemeColor(color));
}

type Part = string | false | undefined;

/** The facts that stand beside a label. */
export function described(...facts: Part[]): string {
  return oneLine(facts.filter(Boolean).join(' · '));
}

/** The words by which menus tell what applies to a row. */
export function contextWords(...words: Part[]): string {
  return words.filter(Boolean).join(' ');
}

/** A plain string: the editor renders nothing in it. */
export function tooltip(...lines: Part[]): string {
  return lines.flatMap((line) => (line ? [oneLine(line, 1000)] : [])).join('\n');
}
