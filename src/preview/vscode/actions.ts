import { type Decoding, ValidatedContent } from '../../content/validated-content';
import type { Disposable } from '../../base/emitter';
import { Failure } from '../../base/failure';
import { maskUri } from '../../secrets/mask';
import { webAddress } from '../../servers/reading/form-fields';
import { timed } from '../../base/trace-event';
import { listedTarget, resolveLink, revealOfLink } from '../links';
import type { PageAction } from '../page-messages';
import { openInBrowser } from '../../editor/platform/browser';
import type { AuthorViews } from '../../authors/vscode/author-views';
import type { Logs } from '../../editor/platform/logs';
import { guarded } from '../../editor/commands';
import { fillTemplate } from '../../editor/fill-template';
import type { ResourceActions } from './resource-actions';
import { linkedTargets, withRelated } from '../../editor/related';
import { signIn } from '../../editor/sign-in';
import type { App } from '../../app';
import { settings } from '../../editor/platform/settings';
import { refOf, type Target } from '../../servers/target';
import type { PageMessage } from './page';
import { pickEncoding } from './pick-encoding';
import type { Preview } from './preview';
import type { Previews } from './previews';

async function fetchFromWeb(target: Target, signal: AbortSignal): Promise<ValidatedContent> {
  const mcp = await import('../../mcp/index');
  const item = await timed(target.server.session.record, { method: 'web/fetch', uri: target.uri }, () =>
    mcp.fetchFromWeb(target.uri, { signal, limits: settings.requestLimits }),
  );
  const origin = { ref: refOf(target), entry: undefined, readAt: Date.now(), way: 'web' } as const;
  return target.server.decodings.apply(await ValidatedContent.from([item], origin));
}

/** A link leads to another resource of the same server, or to the web. It is never a command. */
async function followLink(previews: Previews, preview: Preview, href: string, item: number): Promise<void> {
  const { server, uri: own, content } = preview.target;
  const base = content?.items[item]?.uri ?? own;
  const whole = resolveLink(href, base);
  // A page of the web is no reason to start a server.
  const { resources } = webAddress(whole)
    ? server.lists.catalog
    : await server.lists.known(whole, { interactive: true });
  const listed = listedTarget(href, base, (uri) => resources.find(uri) !== undefined);
  const web = listed === undefined ? webAddress(whole) : undefined;
  if (web) await openInBrowser(web.href);
  else if (listed === undefined && /^(?:command|javascript|data|mailto|vscode[\w-]*):/i.test(whole)) {
    throw new Failure('denied', `This link leads to neither a resource nor a web page: ${maskUri(whole)}`);
  } else {
    const target = { server, uri: listed ?? whole.replace(/#[^]*/, ''), mayRunLookup: false };
    await previews.open(target, { from: preview, reveal: listed === whole ? undefined : revealOfLink(href) });
  }
}

/** Carries out what the user asks for in a preview. */
export function registerPreviewActions(
  { bookmarks }: Pick<App, 'bookmarks'>,
  previews: Previews,
  actions: ResourceActions,
  logs: Logs,
  authorViews: AuthorViews,
): Disposable {
  const handlers = (preview: Preview, item: number): Record<PageAction, () => unknown> => {
    const { resource, target: whole } = preview;
    const { server, content, templateValues } = whole;
    const target = { ...whole, item };
    const fromWeb = (): Promise<void> => resource.loadFrom((signal) => fetchFromWeb(whole, signal));
    const decode = async (decoding: Decoding): Promise<void> => {
      // A newer version may have come while the user chose.
      const shown = resource.content;
      const uri = content?.items[item]?.uri;
      if (shown && uri !== undefined) await resource.loadFrom(() => server.decode(shown, uri, decoding));
    };
    return {
      attach: () => actions.attach({ targets: [whole] }),
      attachTo: () => actions.attach({ targets: [whole] }, 'ask'),
      attachWithRelated: async () => actions.attach({ targets: await withRelated([whole]) }),
      pin: () => actions.pin([whole]),
      addToSet: () => actions.addToSet([whole]),
      copyWithProvenance: () => actions.attach({ targets: [whole] }, 'clipboard'),
      refresh: () => (content?.origin.way === 'web' ? fromWeb() : resource.load(true, true)),
      reload: () => resource.load(true, true),
      cancel: () => resource.cancel(),
      pause: () => resource.hold({ paused: true }),
      resume: () => resource.hold({ paused: false }),
      keepOpen: () => preview.keep(),
      openInEditor: () => actions.openInEditor(target),
      saveAs: () => actions.saveAs([target]),
      copyContent: () => actions.copyContent(target),
      copyUri: () => actions.copyUri([whole]),
      comparePrevious: () => actions.comparePrevious(whole),
      compareOther: () => actions.compare(target),
      showLog: () => logs.of(server.session.server).show(),
      showExchange: () => authorViews.showExchange(whole, () => resource.load(true, true)),
      showMeta: () => authorViews.showMeta(whole),
      fetchFromWeb: fromWeb,
      decodeBase64: () => decode({ isBase64: true }),
      reopenWithEncoding: async () => decode({ encoding: await pickEncoding() }),
      openItem: () =>
        previews.open({ server, uri: content?.items[item]?.uri ?? whole.uri, mayRunLookup: false }, { from: preview }),
      back: () => previews.go('back', preview),
      forward: () => previews.go('forward', preview),
      async editValues() {
        if (templateValues)
          await previews.open(await fillTemplate(server, templateValues, bookmarks), { into: preview });
      },
      async signIn() {
        await signIn(server);
        await resource.load(true, true);
      },
    };
  };
  const handle = async (preview: Preview, message: PageMessage): Promise<void> => {
    if (message.type === 'action') await handlers(preview, message.item)[message.action]();
    else if (message.type === 'selection') preview.resource.hold({ selecting: message.active });
    else if (message.type === 'jumped') previews.leave({ ...preview.place, visit: message.visit });
    else if (message.type === 'link') await followLink(previews, preview, message.href, message.item);
    else if (message.type === 'namedLink') {
      const target = linkedTargets(preview.target)[message.index];
      if (target) await previews.open(target, { from: preview });
    } else if (message.type === 'excerpt' && message.action === 'attach') {
      const { item, start, end } = message;
      const selection = { type: 'spans', spans: [{ start, end }] } as const;
      await actions.attach({ targets: [{ ...preview.target, item, selection }] });
    }
  };
  return previews.onMessage(({ preview, message }) => void guarded(() => handle(preview, message)));
}
