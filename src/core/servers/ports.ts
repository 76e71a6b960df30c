import type { Connect, RequestLimits, SignInBrowser, Slot } from '../model/connection';
import type { ConfiguredServer, Launcher } from '../model/configured-server';
import type { Trace } from '../trace/trace';

/** What a session needs from the world. */
export interface SessionPorts {
  readonly launcher: Launcher;
  readonly connect: Connect;
  readonly browser: SignInBrowser;
  readonly trace: Trace;
  readonly limits: () => RequestLimits;
  /** Zero keeps idle servers connected. */
  readonly idleMs: () => number;
  readonly log: (server: ConfiguredServer, line: string) => void;
  /** A server's stored era and sign-in. What was stored under another fingerprint reads as empty. */
  readonly slots: (server: ConfiguredServer, fingerprint: string) => { remembered: Slot; credentials: Slot };
}

export interface Intent {
  /** Whether the user is waiting for it, and so may be asked for approval and inputs. */
  readonly interactive: boolean;
  readonly signal?: AbortSignal;
}
