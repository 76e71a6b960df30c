import { expect, test } from 'vitest';
import { listedTarget, readPicture, resolveLink, revealOfLink } from '../../src/preview/links';
import { Trail } from '../../src/preview/trail';
import { appWith, NEVER, serving } from '../support/app';
import { png } from './webview/support/content';

test.each([
  ['other.md', 'Docs://A/b/c.md?v=1', 'Docs://A/b/other.md'],
  ['../../../x.md', 'file:///b/c.md', 'file:///x.md'],
  ['/top.md', 'docs://a/b/c.md', 'docs://a/top.md'],
  ['./x', 'docs://a', 'docs://a/x'],
  ['?page=2', 'docs://a/list?page=1', 'docs://a/list?page=2'],
  ['../guides/x.md', 'docs://runbooks/deploy.md', 'docs://guides/x.md'],
  ['../x.md', 'https://wiki.test/a.md', 'https://wiki.test/x.md'],
  ['b/../c/./d.md?to=../e', 'docs://a/x.md', 'docs://a/c/d.md?to=../e'],
  ['..', 'docs://a/b/c/d.md', 'docs://a/b/'],
  ['b.md', 'notes:a.md', 'notes:b.md'],
  ['kb://Faq/', 'docs://a', 'kb://Faq/'],
])('the link %s in %s leads to %s', (href, base, uri) => {
  expect(resolveLink(href, base)).toBe(uri);
});

const PAGES = [
  'README.md',
  'site/guide/README.md',
  'site/api/index.md',
  'site/commands/install.md',
  'site/a b+c.md',
  'site/plot.png',
  'site/list',
];

test.each([
  ['guide/', 'site/guide/README.md'],
  ['api#top', 'site/api/index.md'],
  ['..', 'README.md'],
  ['/commands/install', 'site/commands/install.md'],
  ['/site/commands/install/', 'site/commands/install.md'],
  ['commands/install.html#npm', 'site/commands/install.md'],
  ['a%20b+c.md', 'site/a b+c.md'],
  ['plot.png?raw=true', 'site/plot.png'],
  ['list?page=2', undefined],
  ['missing', undefined],
])('the link %s means the listed page %s, under any kind of URI', (href, page) => {
  const inFolder = (path: string) => `folder:///${path.split('/').map(encodeURIComponent).join('/')}`;
  for (const uriOf of [inFolder, (path: string) => `docs://wiki/${path}`, (path: string) => path]) {
    expect(listedTarget(href, uriOf('site/start.md'), (uri) => PAGES.map(uriOf).includes(uri))).toBe(
      page && uriOf(page),
    );
  }
});

test.each([
  ['a.md#L7', { line: 7, endLine: 7 }],
  ['a.md#L7C2-L9C4', { line: 7, endLine: 9 }],
  ['a.md#Limits', { anchor: 'Limits' }],
  ['a.md#', undefined],
])('%s opens at %j', (href, reveal) => {
  expect(revealOfLink(href)).toEqual(reveal && { item: 0, ...reveal });
});

test('only a listed picture whose bytes are one is read for a page', async () => {
  const plot = { blob: Buffer.from(png(3, 2)).toString('base64') };
  const library = { 'd://a/plot.png': plot, 'd://a/login.png': '<html></html>', 'd://a/plot.log': plot };
  const { server } = await (await appWith({ wiki: serving(library) })).target('wiki d://a/page.md');
  const kinds = [];
  for (const href of ['plot.png', 'login.png', 'plot.log', 'unlisted.png', 'https://pictures.test/plot.png']) {
    kinds.push((await readPicture(server, href, 'd://a/page.md', NEVER))?.kind);
  }
  expect(kinds).toEqual(['image', undefined, undefined, undefined, undefined]);
});

test('Back and Forward skip what is gone, and a new step ends the way forward', () => {
  const trail = new Trail<string>((place) => place !== 'gone');
  for (const place of ['a', 'gone', 'b']) trail.leave(place);
  expect([trail.go('back', 'c'), trail.go('back', 'b'), trail.go('back', 'a')]).toEqual(['b', 'a', undefined]);
  expect(trail.go('forward', 'a')).toBe('b');
  trail.leave('b');
  expect(trail.canGo).toEqual({ back: true, forward: false });
});
