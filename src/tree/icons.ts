import * as vscode from 'vscode';
import pLimit from 'p-limit';
import { checkedIcon } from '../content/icon';
import { extensionOf } from '../content/naming';
import { parseMediaType } from '../content/media-type';
import type { Icon } from '../base/resource';
import { lastSegment } from '../secrets/uri-text';
import type { Server } from '../servers/server';

const MOST_PER_SERVER = 500;
const FETCH_MS = 10_000;

/** A made-up file that leads nowhere, for the user's icon theme to choose an icon by. */
export function fileTypeUri(uri: string, mimeType: string | undefined): vscode.Uri {
  const type = parseMediaType(mimeType)?.essence;
  const named = /\.([a-z\d]{1,10})$/i.exec(lastSegment(uri))?.[1];
  const extension = (type && type !== 'text/plain' ? extensionOf(type) : undefined) ?? named ?? 'txt';
  return vscode.Uri.from({ scheme: 'mcp-resource-type', path: `/resource.${extension}` });
}

/** The icons that servers bring. The editor is given checked bytes, never an address. */
export class ServerIcons {
  readonly #inTurn = pLimit(1);

  constructor(private readonly onLoaded: (server: Server) => void) {}

  /** Undefined until the icon has been loaded and checked. */
  of(server: Server, icons: readonly Icon[] | undefined): vscode.IconPath | undefined {
    if (!icons?.length) return undefined;
    const [light, dark] = (['light', 'dark'] as const).map((theme) =>
      icons
        .filter((icon) => (icon.theme ?? theme) === theme)
        .slice(0, 3)
        .map(({ src }) => this.#load(server, src))
        .find(Boolean),
    );
    const either = light ?? dark;
    return either && { light: light ?? either, dark: dark ?? either };
  }

  #load(server: Server, src: string): vscode.Uri | undefined {
    const known = server.cache.icons;
    const loaded = known.get(src);
    if (loaded) return vscode.Uri.parse(loaded);
    if (known.has(src) || known.size >= MOST_PER_SERVER) return undefined;
    known.set(src, undefined);
    const download = async (): Promise<Uint8Array | undefined> => {
      const { url } = server.session;
      return url ? (await import('../mcp/index')).fetchIcon(src, url, AbortSignal.timeout(FETCH_MS)) : undefined;
    };
    void checkedIcon(src, () => this.#inTurn(download)).then((dataUri) => {
      if (!dataUri) return;
      known.set(src, dataUri);
      this.onLoaded(server);
    });
    return undefined;
  }
}
