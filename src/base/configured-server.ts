export interface FileLine {
  readonly file: string;
  /** Zero-based. */
  readonly line: number;
}

/** A server in one of the places that it has had. */
export interface Origin {
  readonly key: string;
  readonly id: string;
  readonly file: string | undefined;
}

export interface ConfiguredAddress {
  /** The variable, option or header that holds it. */
  readonly setting: string;
  /** Without credentials and query. Undefined where the value is filled in at the start. */
  readonly url?: string;
}

/** One row of the tree: an entry of a configuration file, or a file too broken to have entries. */
export interface ConfiguredServer {
  /** Source and name, unique in a window. It outlives an edit, so pins and open previews go by it. */
  readonly key: string;
  /** `<key>#<digest of the file's path and the definition as written>`: the public id, new after each edit. */
  readonly id: string;
  /** The keys that it has in the other files which hold the same definition, and those that it had before it moved. */
  readonly otherKeys?: readonly string[];
  /** Where this very definition stood before it moved, the oldest first. */
  readonly movedFrom?: readonly Origin[];
  readonly name: string;
  readonly scope: 'user' | 'workspace' | 'sample';
  /** For people: "User", "Workspace", "Cursor", "Claude Code, workspace". */
  readonly source: string;
  /** Every place that holds this definition, the one in force first. Empty for the sample server. */
  readonly locations: readonly FileLine[];
  /** The command line or address as written, with credentials masked. */
  readonly summary: string;
  /** They tell whose links it can read. */
  readonly addresses?: readonly ConfiguredAddress[];
  /** Of the values that it asks the user for, which are then kept. */
  readonly inputIds?: readonly string[];
  /** The environment variables that its definition names. */
  readonly variables?: readonly string[];
  /** Environment variables that it uses and that nothing sets. */
  readonly unsetVariables?: readonly string[];
  /** The files whose change restarts it, and the workspace folder that it belongs to. */
  readonly devWatch?: { readonly patterns: readonly string[]; readonly folder: string | undefined } | undefined;
  /** Why it cannot start. A `broken-file` row stands for a file, and is no server. */
  readonly unusable?: { readonly reason: 'broken-file' | 'broken-entry' | 'disabled'; readonly message: string };
}

/** What is stored for one definition is stored under its first place, so that it follows a move. */
export function originOf({ key, id, locations, movedFrom }: ConfiguredServer): Origin {
  return movedFrom?.[0] ?? { key, id, file: locations[0]?.file };
}

export interface StdioLaunch {
  readonly transport: 'stdio';
  readonly command: string;
  readonly args: readonly string[];
  readonly cwd: string;
  /** The child's whole environment. */
  readonly env: Readonly<Record<string, string>>;
}

/** A client of the user's own, and what to ask for with it. */
interface OAuthSettings<Value> {
  readonly clientId?: Value;
  readonly clientSecret?: Value;
  readonly scopes?: readonly string[];
  readonly callbackPort?: number;
  /** The loopback address that the client is registered with. It wins over `callbackPort`. */
  readonly redirectUri?: string;
  /** What the token is asked for, where that is not the server's own address. */
  readonly resource?: string;
}

export interface RemoteLaunch<Value = string> {
  /** `http` tries Streamable HTTP and then HTTP+SSE; `sse` the other way round. */
  readonly transport: 'http' | 'sse';
  /** As written. `unix:` and `pipe:` addresses name a socket, with the request path as their fragment. */
  readonly url: Value;
  readonly headers: Readonly<Record<string, Value>>;
  readonly oauth?: OAuthSettings<Value>;
}

/** A definition with every variable filled in, approved and ready to start. It holds secrets: never log it. */
export type Launch = StdioLaunch | RemoteLaunch;
