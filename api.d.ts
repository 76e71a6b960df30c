// The API of MCP Resource Browser for other extensions:
//
//   const extension = vscode.extensions.getExtension<ResourceBrowserApi>('mcp-resource-browser.mcp-resource-browser');
//   const api = await extension?.activate();

/** `server` is an id from `servers()`, or a configured name that only one server has. */
export interface ResourceBrowserApi {
  /** Starts nothing. */
  servers(): Promise<ServerSummary[]>;
  /** Connects where needed, under the same approval as the tree. */
  list(server: string): Promise<ResourceList>;
  /** Connects where needed, and puts the server's questions to the user. `refresh` bypasses the cache. */
  read(server: string, uri: string, options?: { refresh?: boolean }): Promise<{ items: Item[]; findings: Finding[] }>;
  /** Runs Check Server. It gives the first 1,000 problems of each rule. */
  check(server: string): Promise<{ problems: Problem[] }>;
  /** The best first, 10 unless `limit` says otherwise. Connects and reads as needed, under the same approval as `read`. */
  passages(query: string, options: { servers: string[]; limit?: number }): Promise<Passage[]>;
}

export interface ServerSummary {
  id: string;
  name: string;
  source: string;
  /** `stopped`, `connecting`, `connected`, `idle`, `failed`, `disabled` or `broken`. */
  state: string;
}

export interface ResourceList {
  resources: { uri: string; name: string }[];
  templates: { uriTemplate: string; name: string }[];
  /** False when a list ended early. A finding says why. */
  complete: boolean;
  findings: Finding[];
}

export interface Item {
  uri: string;
  /** Judged from the bytes. SVG is text. */
  kind: 'text' | 'image' | 'audio' | 'video' | 'pdf' | 'binary' | 'invalid';
  mimeType: string;
  /** In bytes. */
  size: number;
  /** Of the bytes as the server sent them: UTF-8 for text. */
  sha256: string;
  text?: string;
  findings: Finding[];
}

export interface Passage {
  /** As it was given in `servers`. */
  server: string;
  uri: string;
  /** The nearest Markdown heading above it. */
  heading?: string;
  /** One-based, and both included. In a PDF or an Office file, of the text that is made of it. */
  startLine: number;
  endLine: number;
  /** As the server sent it, with nothing redacted. */
  text: string;
}

/** Something wrong that did not stop the call. More codes may be added. */
export interface Finding {
  code: string;
  message: string;
}

export interface Problem {
  rule: string;
  /** An error breaks a MUST of the server's revision. */
  severity: 'error' | 'warning';
  message: string;
  /** The resource or template at fault, as the server wrote it. */
  uri?: string;
}

/** What a failed call rejects with. */
export interface ResourceError extends Error {
  kind:
    | 'not-found'
    | 'denied'
    | 'timeout'
    | 'too-large'
    | 'invalid-encoding'
    | 'invalid-argument'
    | 'stale-cursor'
    | 'upstream'
    | 'cancelled'
    | 'unavailable';
}
