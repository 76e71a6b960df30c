import fc from 'fast-check';
import { expect, test } from 'vitest';
import type * as vscode from 'vscode';
import { pageDocument } from '../../src/preview/vscode/page';
import { SEEDED } from './samples';

/** The page of an extension whose files are served under this address. */
const pageAt = (address: string) =>
  pageDocument(
    { cspSource: 'https://files.test', asWebviewUri: () => address } as unknown as vscode.Webview,
    { fsPath: `${import.meta.dirname}/../../dist/webview` } as vscode.Uri,
  );

test('the policy admits no network address but that of the extension, and that only to fetch', () => {
  const directives = /Content-Security-Policy" content="([^"]*)"/.exec(pageAt(''))?.[1]?.split('; ') ?? [];
  expect(directives).toContain("default-src 'none'");
  expect(directives.filter((directive) => /https?:|\*|'unsafe-/.test(directive))).toEqual([
    'connect-src https://files.test',
  ]);
});

test('no install path can leave its attribute', () =>
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom('"', '<', '>', '&', '&#34;', 'a') }), (assets) => {
      const written = /data-assets="([^"<>]*)" data-vscode-context/.exec(pageAt(assets))?.[1];
      expect(written?.replace(/&#(\d+);/g, (_, code: string) => String.fromCharCode(Number(code)))).toBe(assets);
    }),
    SEEDED,
  ));
