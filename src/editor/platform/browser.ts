import * as vscode from 'vscode';

/** Opens a web address through the editor's own confirmation of unknown sites. */
export async function openInBrowser(url: string): Promise<boolean> {
  // A `Uri` would decode `%26` in the query. The editor passes a string on as it is, though its typings name only `Uri`.
  return vscode.env.openExternal(url as unknown as vscode.Uri);
}
