import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pageDocument } from '../../src/preview/page-html';
import { SEEDED } from './samples';

const PARTS = { nonce: 'N', cspSource: 'https://files.test', assets: '', script: '', style: '' };

test('the policy admits no network address but that of the extension, and that only to fetch', () => {
  const directives = /Content-Security-Policy" content="([^"]*)"/.exec(pageDocument(PARTS))?.[1]?.split('; ') ?? [];
  expect(directives).toContain("default-src 'none'");
  expect(directives.filter((directive) => /https?:|\*|'unsafe-/.test(directive))).toEqual([
    'connect-src https://files.test',
  ]);
});

test('no install path can leave its attribute', () =>
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom('"', '<', '>', '&', '&#34;', 'a') }), (assets) => {
      const written = /data-assets="([^"<>]*)" data-vscode-context/.exec(pageDocument({ ...PARTS, assets }))?.[1];
      expect(written?.replace(/&#(\d+);/g, (_, code: string) => String.fromCharCode(Number(code)))).toBe(assets);
    }),
    SEEDED,
  ));
