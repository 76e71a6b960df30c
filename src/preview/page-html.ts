export interface DocumentParts {
  readonly nonce: string;
  /** The origin from which the extension's own files are served. */
  readonly cspSource: string;
  /** The address of the folder with the parts that load on demand. */
  readonly assets: string;
  readonly script: string;
  readonly style: string;
}

const attribute = (value: string): string => value.replace(/[&"<>]/g, (character) => `&#${character.charCodeAt(0)};`);

/** The page, with no content in it. Script and style are inline because each request delays the first paint. */
export function pageDocument({ nonce, cspSource, assets, script, style }: DocumentParts): string {
  const policy = [
    "default-src 'none'",
    // Modules that the script imports inherit its nonce. pdf.js decodes scans with WebAssembly.
    `script-src 'nonce-${nonce}' 'wasm-unsafe-eval'`,
    `style-src 'nonce-${nonce}'`,
    // Pictures and sound come only from bytes that the host has checked.
    'img-src blob:',
    'media-src blob:',
    // A webview can start a worker only from a blob, so it fetches the worker's script first.
    'worker-src blob:',
    `connect-src ${cspSource}`,
    "base-uri 'none'",
    "form-action 'none'",
  ].join('; ');
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${attribute(policy)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Resource preview</title>
<style nonce="${nonce}">${style}</style>
</head>
<body data-assets="${attribute(assets)}" data-vscode-context='{"preventDefaultContextMenuItems":true}'>
<script nonce="${nonce}">${script}</script>
</body>
</html>`;
}
