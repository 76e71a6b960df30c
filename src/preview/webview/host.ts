import { Emitter } from '../../base/emitter';
import { cancelled } from '../../base/failure';
import type { FromPage, PageAction, ToPage } from '../page-messages';
import type { Answers, PageRequest, Query, Reply } from '../requests';

export const vscode = acquireVsCodeApi();

const waiting = new Map<string, (reply: Reply) => void>();
const news = new Emitter<Exclude<ToPage, Reply>>();
export const onHostMessage = news.event;

addEventListener('message', ({ data, origin }: MessageEvent<ToPage>) => {
  if (origin !== window.origin) return;
  if (data.type === 'reply') waiting.get(data.id)?.(data);
  else news.fire(data);
});

export function post(message: FromPage | PageRequest): void {
  vscode.postMessage(message);
}

export function act(action: PageAction, item = 0): void {
  post({ type: 'action', action, item });
}

/** Fails as `cancelled` when that version is no longer shown. The screen that replaces it asks again. */
export function request<Q extends Query>(
  about: Pick<PageRequest, 'version' | 'item' | 'derived'>,
  query: Q,
): Promise<Answers[Q['ask']]> {
  // Not a counter: a late reply may be meant for the page that this one replaced.
  const id = Math.random().toString(36);
  return new Promise((resolve, reject) => {
    waiting.set(id, (reply) => {
      waiting.delete(id);
      if ('outdated' in reply) reject(cancelled());
      else if ('error' in reply) reject(new Error(reply.error));
      else resolve(reply.answer as Answers[Q['ask']]);
    });
    post({ type: 'request', id, ...about, query });
  });
}

/** The address of a file that was built next to the page. */
export function assetUrl(name: string): string {
  return `${document.body.dataset.assets ?? ''}/${name}`;
}
