import * as z from 'zod';
import type { FailureKind } from '../base/failure';
import type { Finding } from '../base/finding';
import type { Annotations, NamedLink } from '../base/resource';
import type { Reveal } from '../base/reveal';
import type { Opening, Reply } from './requests';

// What the host and the preview page say to each other. URIs that go to the page are already masked.

export type Direction = 'back' | 'forward';

export interface Heading {
  readonly title: string;
  readonly server: string;
  readonly uri: string;
  readonly description?: string;
  /** Where the user can go from here. */
  readonly canGo?: Readonly<Record<Direction, boolean>>;
}

/** What can change while the same content stays on screen. */
export interface Status {
  /** Only of text that the extension made, which is no resource, and can only be copied and saved: its buttons. */
  readonly buttons?: readonly string[];
  readonly links?: readonly Omit<NamedLink, 'uri'>[] | undefined;
  /** The resource has a `_meta`. */
  readonly hasMeta?: boolean;
  /** `off`: the server does not announce changes, or is not connected. */
  readonly live: 'off' | 'live' | 'paused' | 'reconnecting';
  /** A newer version waits behind "Changed: Reload". */
  readonly changed?: boolean;
  /** A read is under way behind the content. */
  readonly refreshing: boolean;
  /** Why the last of those reads failed. The content on screen is then the last that was read. */
  readonly refreshFailure?: string;
  readonly canCompare?: boolean;
  readonly canEditValues?: boolean;
  /** False for a server whose content may not be attached. */
  readonly canAttach?: boolean;
  /** False while this is the reused preview tab. */
  readonly kept?: boolean;
  /** Of the read as a whole. */
  readonly findings: readonly Finding[];
  /** By item. More arrive when the scans end. */
  readonly items: readonly { readonly findings: readonly Finding[]; readonly tokens?: number }[];
}

export interface ItemView {
  readonly label: string;
  readonly uri: string;
  /** Whether it is another resource than the one read, and so can be opened by itself. */
  readonly isChild: boolean;
  readonly mimeType: string;
  readonly size: number;
  readonly annotations?: Annotations;
  /** How the user had it decoded. */
  readonly changes: readonly string[];
}

export interface ShownContent {
  readonly type: 'content';
  readonly heading: Heading;
  /** The same for content and its updates. The page keeps the user's place under it, also for Back. */
  readonly visit: string;
  readonly readAt: number;
  readonly fromWeb: boolean;
  readonly items: readonly ItemView[];
  readonly reveal?: Reveal | undefined;
  readonly status: Status;
}

export type Screen =
  | { readonly type: 'loading'; readonly heading: Heading; readonly step: string }
  /** Restored after a reload: nothing is read until the user asks (`refresh`). */
  | { readonly type: 'dormant'; readonly heading: Heading }
  | {
      readonly type: 'failed';
      readonly heading: Heading;
      readonly kind: FailureKind;
      readonly message: string;
      /** The `data` of the server's error. */
      readonly data?: string | undefined;
      /** The request reached the server, so there is an exchange to show. */
      readonly wasSent?: boolean;
      readonly canEditValues: boolean;
      readonly canSignIn: boolean;
      /** Offers "Fetch from <host>". */
      readonly fetchHost?: string;
    }
  | ShownContent;

export interface Showing {
  readonly type: 'screen';
  readonly screen: Screen;
  /** Goes to `setState`, to come back with the panel after a reload. */
  readonly saved: unknown;
  /** New for each read. Requests about an older version are not answered. */
  readonly version: number;
  readonly opening: Opening;
}

export type ToPage = Showing | Reply | { readonly type: 'status'; readonly status: Status };

const index = z.int().nonnegative();

export const pageAction = z.enum([
  'attach',
  'attachTo',
  'attachWithRelated',
  'pin',
  'addToSet',
  'refresh',
  'cancel',
  'reload',
  'pause',
  'resume',
  'keepOpen',
  'openInEditor',
  'saveAs',
  'copyContent',
  'copyUri',
  'copyWithProvenance',
  'comparePrevious',
  'compareOther',
  'editValues',
  'signIn',
  'showLog',
  'showExchange',
  'showMeta',
  'fetchFromWeb',
  'decodeBase64',
  'reopenWithEncoding',
  'openItem',
  'back',
  'forward',
]);
export type PageAction = z.infer<typeof pageAction>;

export const fromPage = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.literal('action'), action: pageAction, item: index }),
  /** Offsets into the item's text form, in UTF-16 code units. */
  z.object({
    type: z.literal('excerpt'),
    action: z.enum(['attach', 'copy']),
    version: index,
    item: index,
    start: index,
    end: index,
  }),
  /** A selection that is no part of the text form, and that the page had to fetch first. */
  z.object({ type: z.literal('copy'), text: z.string() }),
  /** Why nothing could be done with a selection. */
  z.object({ type: z.literal('refused'), reason: z.string() }),
  z.object({ type: z.literal('button'), label: z.string() }),
  z.object({ type: z.literal('selection'), active: z.boolean() }),
  /** One of the status's links. */
  z.object({ type: z.literal('namedLink'), index }),
  /** The user followed a link within the page, which keeps the place that was left under this visit. */
  z.object({ type: z.literal('jumped'), visit: z.string() }),
  /** A link in the item, as written there. The host decides what, if anything, it opens. */
  z.object({ type: z.literal('link'), href: z.string(), item: index }),
]);
export type FromPage = z.infer<typeof fromPage>;
