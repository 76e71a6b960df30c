export const THEMES = ['vscode-dark', 'vscode-light', 'vscode-high-contrast'] as const;
export type Theme = (typeof THEMES)[number];

/** The colours that the editor's default themes give a webview, in the order of `THEMES`. */
const COLOURS: Record<string, readonly [string, string, string?]> = {
  foreground: ['#cccccc', '#3b3b3b', '#ffffff'],
  errorForeground: ['#f85149', '#c72e0f', '#f48771'],
  focusBorder: ['#0078d4', '#005fb8', '#f38518'],
  contrastBorder: ['', '', '#6fc3df'],
  contrastActiveBorder: ['', '', '#f38518'],
  'icon-foreground': ['#cccccc', '#3b3b3b', '#ffffff'],
  'editor-background': ['#1f1f1f', '#ffffff', '#000000'],
  'editor-foreground': ['#cccccc', '#3b3b3b', '#ffffff'],
  'editor-selectionBackground': ['#264f78', '#add6ff', '#ffffff'],
  'editor-selectionForeground': ['', '', '#000000'],
  'editor-findMatchBackground': ['#9e6a03', '#a8ac94'],
  'editor-findMatchHighlightBackground': ['#ea5c0055', '#ea5c0055'],
  'editorLineNumber-foreground': ['#6e7681', '#6e7681', '#ffffff'],
  'editorWidget-background': ['#202020', '#f8f8f8', '#0c141f'],
  'editorWidget-border': ['#454545', '#c8c8c8', '#6fc3df'],
  'editorInfo-foreground': ['#3794ff', '#1a85ff', '#3794ff'],
  'editorWarning-foreground': ['#cca700', '#bf8803', '#ffd370'],
  'editorError-foreground': ['#f14c4c', '#e51400', '#f48771'],
  'button-background': ['#0078d4', '#005fb8', '#000000'],
  'button-foreground': ['#ffffff', '#ffffff', '#ffffff'],
  'button-border': ['#ffffff12', '#0000001a', '#6fc3df'],
  'button-hoverBackground': ['#026ec1', '#0258a8', '#000000'],
  'button-secondaryBackground': ['#313131', '#e5e5e5'],
  'button-secondaryForeground': ['#cccccc', '#3b3b3b', '#ffffff'],
  'input-background': ['#313131', '#ffffff', '#000000'],
  'input-foreground': ['#cccccc', '#3b3b3b', '#ffffff'],
  'input-border': ['#3c3c3c', '#cecece', '#6fc3df'],
  'input-placeholderForeground': ['#989898', '#767676', '#ffffffb3'],
  'list-activeSelectionBackground': ['#04395e', '#e8e8e8'],
  'list-inactiveSelectionBackground': ['#37373d', '#e4e6f1'],
  'menu-background': ['#1f1f1f', '#ffffff', '#000000'],
  'menu-foreground': ['#cccccc', '#3b3b3b', '#ffffff'],
  'menu-selectionBackground': ['#0078d4', '#005fb8'],
  'menu-selectionForeground': ['#ffffff', '#ffffff'],
  'menu-separatorBackground': ['#454545', '#d4d4d4', '#6fc3df'],
  'panelTitle-activeBorder': ['#0078d4', '#005fb8', '#6fc3df'],
  'progressBar-background': ['#0078d4', '#005fb8', '#6fc3df'],
  'textLink-foreground': ['#4daafc', '#005fb8', '#21a6ff'],
  'textBlockQuote-background': ['#2b2b2b', '#f8f8f8'],
  'textBlockQuote-border': ['#616161', '#e5e5e5', '#ffffff'],
  'toolbar-activeBackground': ['#63666750', '#a6a6a650'],
  'charts-green': ['#89d185', '#388a34', '#89d185'],
};

export function themeStyle(theme: Theme): string {
  const colours = Object.entries(COLOURS)
    .map(([name, values]) => [name, values[THEMES.indexOf(theme)]])
    .filter(([, value]) => value)
    .map(([name, value]) => `--vscode-${name}: ${value};`);
  const fonts = '--vscode-editor-font-family: monospace; --vscode-editor-font-size: 14px;';
  return `${colours.join('')}${fonts} font: 13px system-ui, sans-serif;`;
}
