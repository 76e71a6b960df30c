import type { ContextSet, SetFile } from '../sets/set-library';
import type { SetItem } from '../sets/set-file';
import type { Folder, Leaf, Range } from '../servers/catalog/folders';
import type { ResourceEntry, TemplateEntry } from '../base/resource';
import type { Skill } from '../base/skill';
import type { Server } from '../servers/server';
import type { Bookmark } from '../servers/bookmarks';

/** `unmarked`: the lookups whose tools do not say whether they only read. */
export type TemplateGroup = 'templates' | 'lookups' | 'unmarked';

export type TreeRow =
  | { readonly type: 'set'; readonly set: ContextSet }
  | { readonly type: 'setItem'; readonly set: ContextSet; readonly item: SetItem }
  /** A file of sets that is too broken to have any. */
  | { readonly type: 'setFile'; readonly file: SetFile }
  | { readonly type: 'pins' }
  | { readonly type: 'pin'; readonly pin: Bookmark }
  | { readonly type: 'server'; readonly server: Server }
  | {
      readonly type: 'templates';
      readonly server: Server;
      readonly group: TemplateGroup;
      readonly entries: readonly TemplateEntry[];
      readonly offset?: number;
    }
  | { readonly type: 'template'; readonly server: Server; readonly entry: TemplateEntry }
  | {
      readonly type: 'branch';
      readonly server: Server;
      readonly node: Folder | Range;
      readonly id: string;
      readonly within?: string;
    }
  /** `within` tells apart the rows of one resource, which can be in several skills and directories. */
  | { readonly type: 'resource'; readonly server: Server; readonly node: Leaf; readonly within?: string }
  | { readonly type: 'skills'; readonly server: Server }
  | { readonly type: 'skill'; readonly server: Server; readonly skill: Skill }
  /** Its children come from `resources/directory/read`. */
  | { readonly type: 'directory'; readonly server: Server; readonly entry: ResourceEntry; readonly within: string }
  | {
      readonly type: 'note';
      readonly server: Server;
      readonly text: string;
      /** All that it is one line of. */
      readonly whole?: string;
      readonly icon: string;
      readonly command?: string;
    };

const issued = new WeakSet<object>();

export function issue<R extends TreeRow>(row: R): R {
  issued.add(row);
  return row;
}

/** Only the tree can make a row, so a command that takes one cannot be aimed by an agent or another extension. */
export function isTreeRow(argument: unknown): argument is TreeRow {
  return typeof argument === 'object' && argument !== null && issued.has(argument);
}
