import type { Failure } from './failure';
import type { Answer, Ask, Question } from './question';
import type { Icon, RawItem, ResourceEntry, TemplateEntry } from './resource';
import type { Skill } from './skill';
import type { Tool, ToolResult, ToolValues } from './tool';
import type { Recorder } from './trace-event';

// The way to a server, or to the workspace. Every method rejects with a `Failure` and nothing else.

export interface ServerInfo {
  /** What the server calls itself: for display only. */
  readonly name?: string;
  readonly version?: string;
  readonly icons?: readonly Icon[];
  readonly revision: string;
  readonly hasResources: boolean;
  readonly hasCompletions: boolean;
  readonly hasTools: boolean;
  /** Where it declares the skills extension. */
  readonly skills?: { readonly directoryRead?: boolean };
}

export interface Page<Entry> {
  readonly entries: readonly Entry[];
  /** Templates that the server put among its resources. */
  readonly templates?: readonly TemplateEntry[];
  /** A sentence for each of the first entries that were left out, naming it and its fault. */
  readonly rejected: readonly string[];
  /** How many more were left out. */
  readonly unnamedRejects: number;
  /** The length of the reply. */
  readonly size: number;
  /** An empty string is a cursor like any other. */
  readonly nextCursor: string | undefined;
  /** Undefined where the revision has no such field or the server left it out; never negative. */
  readonly ttlMs: number | undefined;
}

/** A request during which the server may ask questions. */
export interface AskableRequest {
  readonly signal: AbortSignal;
  /** The answers to the previous reply, and its state untouched. */
  readonly round?: { readonly answers: Readonly<Record<string, Answer>>; readonly state: string | undefined };
  /**
   * Takes the `elicitation/create` requests of revisions before 2026-07-28; the timeout stands still meanwhile.
   * A read without it never causes a question, and fails as `denied` with `needs: 'answer'` when the server has one.
   */
  readonly ask?: Ask;
}

export interface ReadRequest extends AskableRequest {
  readonly uri: string;
  /** Bypasses every cache. */
  readonly refresh?: boolean | undefined;
  /** The user, the API or an approved set named this very URI. Only then is a file read that git ignores. */
  readonly isNamed?: boolean | undefined;
  /** Of the copy that the reader still has. */
  readonly heldStamp?: string | undefined;
}

export interface CallRequest extends AskableRequest {
  readonly tool: Tool;
  readonly values: ToolValues;
}

export interface QuestionsReply {
  readonly type: 'questions';
  readonly questions: Readonly<Record<string, Question>>;
  readonly state: string | undefined;
}

export type CallReply = ({ readonly type: 'result' } & ToolResult) | QuestionsReply;

export type ReadReply =
  | {
      readonly type: 'contents';
      readonly items: readonly RawItem[];
      /** Undefined where the server gave none. Zero also where a question may have shaped the result. */
      readonly ttlMs: number | undefined;
      /** The tool that gave it, if one did. */
      readonly tool?: string;
      /** The entry of a resource that is in no list, such as a lookup's result. */
      readonly entry?: ResourceEntry;
      /** Stays the same for as long as the content does. Where it is the request's `heldStamp`, no items come. */
      readonly stamp?: string | undefined;
    }
  | QuestionsReply;

export interface CompletionRequest {
  readonly uriTemplate: string;
  readonly variable: string;
  readonly typed: string;
  readonly earlier: Readonly<Record<string, string>>;
  readonly signal: AbortSignal;
}

export interface Suggestions {
  readonly values: readonly string[];
  readonly hasMore: boolean;
}

export interface Subscription {
  /** Resolves when notifications can no longer arrive, for whatever reason. Reopening is the caller's job. */
  readonly ended: Promise<void>;
  /** Of the lists: the resources can change without a notification. */
  readonly missesResources?: boolean;
  /** Of the lists: every change of a resource's content is announced too. */
  readonly announcesUpdates?: boolean;
  close(): void;
}

/** What changed, from a source that can tell. The URI of a folder is how those of its resources start. */
export interface SourceChange {
  readonly uri: string;
  readonly isFolder: boolean;
  readonly isListChanged: boolean;
}

/** A request's id, and the whole message that answered it, as it came. */
export interface RawExchange {
  readonly id: string | number | undefined;
  readonly reply: unknown;
}

/** What a server has done unasked since it started. */
export interface Conduct {
  /** The lines on its stdout that were not MCP. */
  strayLines: number;
  firstStrayLine: string | undefined;
  hasLogged: boolean;
}

/** The server's replies before any repair, for Check Server. */
export interface RawAccess {
  /** `initialize` or `server/discover`. */
  readonly handshake: RawExchange;
  readonly conduct: Readonly<Conduct>;
  /** An error that the server answers with is a reply like any other. */
  exchange(method: string, params: Readonly<Record<string, unknown>>, signal: AbortSignal): Promise<RawExchange>;
  /** Subscribes to a resource, or without one to the lists, whatever the server declares, and leaves at once. */
  acceptsSubscription(uri: string | undefined, signal: AbortSignal): Promise<boolean>;
}

export type Direction = 'sent' | 'received';

/** What could be made out of a message. */
export interface MessageHead {
  readonly id?: string | number;
  readonly method?: string;
  readonly params?: unknown;
  /** Of one that came: as the server wrote it. */
  readonly original?: unknown;
}

export interface Connection {
  readonly info: ServerInfo;
  readonly raw: RawAccess;
  /** Resolves once the connection is over for good: with the cause, or with nothing after `close()`. */
  readonly ended: Promise<Failure | undefined>;
  listResources(cursor: string | undefined, signal: AbortSignal): Promise<Page<ResourceEntry>>;
  /** A server without the method has an empty page. */
  listTemplates(cursor: string | undefined, signal: AbortSignal): Promise<Page<TemplateEntry>>;
  /** These three are only for a server whose `info.skills` allows them. */
  listSkills(cursor: string | undefined, signal: AbortSignal): Promise<Page<Skill>>;
  /** Undefined where the server has no skill with this URI. */
  getSkill(uri: string, signal: AbortSignal): Promise<Skill | undefined>;
  listDirectory(uri: string, cursor: string | undefined, signal: AbortSignal): Promise<Page<ResourceEntry>>;
  read(request: ReadRequest): Promise<ReadReply>;
  complete(request: CompletionRequest): Promise<Suggestions>;
  /** `onUpdate` gets `uri` or a sub-resource of it. Undefined where the server does not offer or honour this. */
  watchResource(uri: string, onUpdate: (updatedUri: string) => void): Promise<Subscription | undefined>;
  watchLists(onChange: (change?: SourceChange) => void): Promise<Subscription | undefined>;
  /** Ends the whole process tree. The server's input is closed before this returns its promise. */
  close(): Promise<void>;
}

/** A connection that can call tools. Only `tools/` gets one, and wraps it in a plain `Connection`. */
export interface BareConnection extends Connection {
  /** A server without the method has an empty page. */
  listTools(cursor: string | undefined, signal: AbortSignal): Promise<Page<Tool>>;
  callTool(request: CallRequest): Promise<CallReply>;
}

export interface StoredText {
  get(): Promise<string | undefined>;
  set(value: string | undefined): Promise<void>;
  /** Where other windows share the text: they wait until the work is done. */
  exclusively?<T>(work: () => Promise<T>): Promise<T>;
}

export interface RequestLimits {
  readonly timeoutMs: number;
  readonly maxResponseBytes: number;
}

/** The user's browser, which in a remote window is on another machine. */
export interface SignInBrowser {
  /** The address at which that browser reaches a loopback address of this host. */
  reachable(loopbackUrl: string): Promise<string>;
  /** False when the user declined to open it. */
  open(url: string): Promise<boolean>;
}

export interface ClientQuestion {
  /** The authorization server, which does not register clients by itself. */
  readonly issuer: string;
  /** What the user has to register with it. */
  readonly redirectUrl: string;
}

/** Undefined when the user gives none. A public client has no secret. */
export type AskForClient = (
  question: ClientQuestion,
  signal: AbortSignal,
) => Promise<{ readonly id: string; readonly secret: string | undefined } | undefined>;

export interface TokenRequest {
  readonly issuer: string;
  readonly scopes: readonly string[];
}

/** The accounts that the front end itself is signed in to. It keeps and renews their tokens. */
export interface Accounts {
  /**
   * Asks the user whether `host` may have a token, and gives the id of the account. Undefined where the issuer has no
   * such accounts, or the user prefers a client of their own. A refusal fails as `cancelled`.
   */
  choose(request: TokenRequest, host: string): Promise<string | undefined>;
  /** Never asks. Undefined when that account is no longer signed in. */
  token(request: TokenRequest, accountId: string): Promise<string | undefined>;
}

export interface ConnectOptions {
  /** Cancels the attempt, sign-in included. */
  readonly signal: AbortSignal;
  /** Asked for each request, so that a changed setting applies at once. */
  readonly limits: () => RequestLimits;
  /** The server's log: stderr, stray output, what was tried. Never a body or a header value. */
  readonly log: (line: string) => void;
  /** Hears the text of every message, before anything is mended. It holds bodies and may hold secrets. */
  readonly onMessage?: (direction: Direction, text: string, head?: MessageHead) => void;
  /** Hears why a request will get no reply. */
  readonly onNoReply?: (id: string | number, reason: string) => void;
  /** Hears of each request but a read, and of each event of a subscription. */
  readonly record?: Recorder;
  /** Which era and transport worked last time. */
  readonly remembered: StoredText;
  /** OAuth client and tokens, in secret storage. */
  readonly credentials: StoredText;
  /** Given only when the user asked to sign in. Without it, a server that wants one fails with `needs: 'sign-in'`. */
  readonly browser?: SignInBrowser;
  readonly askForClient?: AskForClient;
  readonly accounts?: Accounts;
}
