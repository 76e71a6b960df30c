import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeBase64 } from '../../src/content/decode';
import { checkedIcon } from '../../src/content/icon';
import { fileNameOf, nameOnDisk, proposedNameOf, savedFolders } from '../../src/content/naming';
import type { RawItem, ResourceEntry } from '../../src/base/resource';
import { pdf, png, wav } from '../preview/webview/support/content';
import { docx } from '../support/documents';
import { blob, SEED, validated } from '../support/contents';

const PNG = png(3, 2);
const PAGE = '<!DOCTYPE html><html><body>Sign in</body></html>';
const text = (body: string, mimeType?: string): RawItem => ({ text: body, mimeType });
const vast = Buffer.from(PNG);
vast.writeUInt32BE(20_000, 16);
vast.writeUInt32BE(20_000, 20);

type Case = [name: string, item: RawItem, verdict: string, listed?: Partial<ResourceEntry>];

test.each<Case>([
  ['an image', blob(PNG, 'image/png'), 'image image/png'],
  ['an image of unknown type', blob(PNG, 'application/octet-stream'), 'image image/png'],
  ['an alias in capitals', blob(wav(), 'AUDIO/X-WAV; rate=8000'), 'audio audio/wav', { mimeType: 'audio/wave' }],
  ['a PDF that is all ASCII', blob(pdf(['a']), 'application/pdf'), 'pdf application/pdf'],
  ['an archive under a package’s name', blob(gzipSync('a'), 'application/x-tgz'), 'binary application/x-tgz'],
  ['a +json suffix', text('{}', 'application/ld+json'), 'text application/ld+json', { mimeType: 'application/json' }],
  ['a framework’s default type', text('{}', 'text/plain'), 'text application/json', { mimeType: 'application/json' }],
  ['text that starts like a program', blob('MZ is a postcode'), 'text text/plain'],
  ['an unfamiliar textual type', text('a', 'application/x-thing'), 'text application/x-thing'],
  ['a hash', text('9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08'), 'text text/plain'],
  ['an empty text', text('', 'application/json'), 'text application/json'],
  ['an empty blob beside a text', { text: 'a', blob: '' }, 'text text/plain'],
  ['a size that is a little off', text('a'.repeat(3000)), 'text text/plain', { size: 4000 }],
  ['a type that is none', text('a', 'markdown'), 'text text/plain'],
  ['an app', text(PAGE, 'text/html;profile=mcp-app'), 'text text/html'],
  ['an error page as an image', blob(PAGE, 'image/jpeg'), 'text text/html mime-mismatch'],
  ['an error page as JSON', text(PAGE, 'application/json'), 'text text/html mime-mismatch'],
  ['a sentence as JSON', text('not found', 'application/json'), 'text text/plain mime-mismatch'],
  ['one image type as another', blob(PNG, 'image/gif'), 'image image/png mime-mismatch'],
  ['an image as text', blob(PNG, 'text/plain; charset=latin1'), 'image image/png mime-mismatch'],
  ['noise as an image', blob([0, 1, 2, 0xfe], 'image/png'), 'binary application/octet-stream mime-mismatch'],
  ['two declared types', text('a,b', 'text/csv'), 'text text/csv mime-mismatch', { mimeType: 'application/json' }],
  ['an unnamed charset', blob([0x63, 0xe8, 0x6d], 'text/plain'), 'binary application/octet-stream invalid-encoding'],
  [
    'one that starts like a bitmap',
    blob(Buffer.from('BMW für alle, und noch viel mehr', 'latin1'), 'text/plain'),
    'binary application/octet-stream invalid-encoding',
  ],
  ['one under a name', blob([0x63, 0xe8, 0x6d]), 'binary application/octet-stream invalid-encoding'],
  ['a JSON error as CSV', text('{"error":"denied"}', 'text/csv'), 'text application/json mime-mismatch'],
  ['an XML error as TSV', text('<?xml version="1.0"?><Error/>', 'text/tsv'), 'text application/xml mime-mismatch'],
  ['a JSON error as Markdown', text('[{"error": 1}]\n', 'text/markdown'), 'text application/json mime-mismatch'],
  ['a log line as JSON', text('[ERROR] no such table', 'application/json'), 'text text/plain mime-mismatch'],
  ['a path as JSON', text('/srv/a: not found', 'application/json'), 'text text/plain mime-mismatch'],
  ['JSON with comments', text('// a\n{"a": [1e3, null,], /* b */}', 'application/json'), 'text application/json'],
  ['JSON Lines', text('{"a":1}\n{"a":2}\n', 'application/jsonl'), 'text application/jsonl'],
  ['a PNG that is cut off', blob(png(90, 90).subarray(0, -20), 'image/png'), 'image image/png invalid-encoding'],
  ['a PDF that is cut off', blob(pdf(['a']).subarray(0, -40)), 'pdf application/pdf invalid-encoding'],
  ['a header of 400 megapixels', blob(vast, 'image/png'), 'binary image/png image-too-large'],
  ['base64 as text', text(PNG.toString('base64')), 'text text/plain base64-in-text'],
  [
    'a data URI as text',
    text(`data:image/png;base64,${PNG.toString('base64')}`, 'image/png'),
    'text text/plain base64-in-text',
  ],
  ['JSON in base64', text(btoa('{"name":"a value"}'), 'application/json'), 'text text/plain base64-in-text'],
  ['a size that is far off', text('a'), 'text text/plain size-mismatch', { size: 90_000 }],
  ['broken base64', { blob: 'AAA*' }, 'invalid application/octet-stream invalid-encoding'],
  ['no body', {}, 'invalid application/octet-stream invalid-encoding'],
])('%s', async (_, raw, verdict, listed) => {
  const [item] = (await validated(raw, 'doc://a/b', listed)).items;
  expect([item.kind, item.mimeType, ...item.findings.map(({ code }) => code)].join(' ')).toBe(verdict);
});

test.each([
  ['a byte order mark', blob('\ufeffnaïve', 'text/plain; charset=latin1')],
  ['UTF-16', blob(Buffer.from('\ufeffnaïve', 'utf16le'))],
  ['big-endian UTF-16', blob(Buffer.from('\ufeffnaïve', 'utf16le').swap16())],
  ['a charset that Node misreads', blob(Buffer.from('naïve', 'latin1'), 'text/plain;charset=cp1252')],
  ['a quoted charset', blob(Buffer.from('naïve', 'latin1'), 'text/plain;CHARSET="ISO-8859-1"')],
])('a textual blob with %s is its text', async (_, raw) => {
  expect((await validated(raw)).items).toMatchObject([{ kind: 'text', text: 'naïve', findings: [] }]);
});

test('an XML declaration names the encoding', async () => {
  const xml = '<?xml version="1.0" encoding="windows-1252"?><a>\x80</a>';
  const [item] = (await validated(blob(Buffer.from(xml, 'latin1'), 'application/xml'))).items;
  expect(item).toMatchObject({ text: xml.replace('\x80', '€'), findings: [] });
});

test('no valid JSON is a mismatch, wherever the checked head ends', async () => {
  await fc.assert(
    fc.asyncProperty(fc.json(), fc.integer({ min: 980, max: 1024 }), async (json, indent) => {
      expect((await validated(text(' '.repeat(indent) + json, 'application/json'))).items[0].findings).toEqual([]);
    }),
    SEED,
  );
});

test.each([
  ['db://a?id=1', 'db://a?id=2', true],
  ['db://a?id=1', 'db://a?other=1', true],
  ['db://a?id=a', 'db://a?id=A', true],
  ['db://a?id=1&id=2', 'db://a?id=1', true],
  ['db://a?id=1', 'db://a', false],
  ['db://a?id=1', 'db://a?id=1&format=json', false],
  ['db://a?x=a b&y=%2F', 'db://a?y=/&x=a+b', false],
  ['Docs://Guide', 'docs://guide/', false],
  ['docs://a/café menu', 'docs://a/caf%C3%A9%20menu', false],
  ['docs://a/b/../c', 'docs://a/c', false],
  ['docs://a/dir', 'docs://a/dir/child.md', false],
  ['docs://a/page', 'docs://a/page#part-2', false],
  ['docs://a/dir', 'docs://a/directory', true],
  ['docs://a/dir', 'other://a/dir', true],
])('a read of %s that gives %s is a mismatch: %s', async (asked, uri, isMismatch) => {
  const [item] = (await validated({ uri, text: 'a' }, asked)).items;
  expect(item.findings.map(({ code }) => code)).toEqual(isMismatch ? ['uri-mismatch'] : []);
});

test.each([
  ['doc://a/x.py', 'application/sql', 'sql', 'x.py.sql'],
  ['doc://a/X.PY', 'text/plain', 'python', 'X.PY'],
  ['doc://a/Dockerfile', undefined, 'dockerfile', 'Dockerfile'],
  ['doc://a/spec', 'application/openapi+yaml', 'yaml', 'spec.yaml'],
  ['doc://a/run.exe', undefined, undefined, 'run.exe.txt'],
])('the language of %s as %s is %s', async (uri, mimeType, language, fileName) => {
  const [item] = (await validated(text('import os', mimeType), uri)).items;
  expect(item).toMatchObject({ language });
  expect(fileNameOf(uri.split('/').at(-1), item)).toBe(fileName);
});

test.each([
  ['main.tf', text('a', 'text/plain'), 'main.tf'],
  ['.env', text('a'), '.env'],
  ['pkg.whl', blob(docx(''), 'application/zip'), 'pkg.whl'],
  ['LICENSE', text('a'), 'LICENSE'],
  ['schema', text('{}', 'application/json'), 'schema.json'],
  ['v1.2', blob(PNG), 'v1.2.png'],
  ['report', blob(docx('')), 'report.docx'],
  ['..%2F..%2Fa.sh?token=1', text('a'), '-..-a.sh'],
  ['gradlew', text('#!/bin/sh', 'application/x-sh'), 'gradlew'],
  ['Gemfile', text('gem "a"'), 'Gemfile'],
])('%s is saved under its own name', async (name, raw, saved) => {
  expect(proposedNameOf((await validated(raw, `doc://a/${name}`)).items[0], undefined)).toBe(saved);
});

test('several resources keep the folders that tell them apart, and none leads out', () => {
  const uris = ['doc://a/b/one.md', 'doc://a/b/c%20d/two.md', 'doc://a/b/../.GIT./x', 'doc://a/b/.github/x%2Fy/ci.yml'];
  const folders = uris.map(savedFolders(uris)).map((names) => names.map(nameOnDisk));
  expect(folders).toEqual([[], ['c d'], ['_', '_GIT'], ['.github', 'x-y']]);
});

test('an empty result is a finding, and too many items a refusal', async () => {
  expect((await validated([])).findings).toMatchObject([{ code: 'empty-contents' }]);
  await expect(validated(Array(10_001).fill(text('a')))).rejects.toMatchObject({ kind: 'too-large' });
});

test('base64 in the text field decodes on request', async () => {
  const content = await validated(text(PNG.toString('base64'), 'image/png'));
  const { items } = await content.decoded(() => ({ isBase64: true }));
  expect(items).toMatchObject([
    { kind: 'image', dimensions: { width: 3, height: 2 }, changes: ['base64 decoded'], findings: [] },
  ]);
});

test('an icon is taken by its bytes, and only from data or https', async () => {
  const download = async () => PNG;
  const dataUri = `data:image/png;base64,${PNG.toString('base64')}`;
  expect(await checkedIcon(dataUri.replace('png', 'gif'), download)).toBe(dataUri);
  expect(await checkedIcon('https://wiki.test/icon', download)).toBe(dataUri);
  for (const src of ['file:///icon.png', 'http://wiki.test/icon', `data:image/png;base64,${btoa(PAGE)}`]) {
    expect(await checkedIcon(src, download)).toBeUndefined();
  }
});

test('base64 decodes in either alphabet, wrapped or unpadded', async () => {
  await fc.assert(
    fc.asyncProperty(fc.uint8Array(), fc.constantFrom('base64', 'base64url'), async (bytes, alphabet) => {
      const wrapped = Buffer.from(bytes).toString(alphabet).replace(/.{7}/g, '$&\r\n');
      expect(await decodeBase64(wrapped)).toEqual(Buffer.from(bytes));
    }),
    SEED,
  );
});

test('no bytes and no declared type crash the validator', async () => {
  const starts = [
    PNG,
    wav(),
    pdf(['a']),
    gzipSync('a'),
    ...['GIF89a', 'BM', 'PK\x03\x04', 'ID3', 'RIFF', '<svg ', ''].map((s) => Buffer.from(s)),
  ];
  const bytes = fc
    .tuple(fc.constantFrom(...starts), fc.nat(60), fc.uint8Array({ maxLength: 200 }))
    .map(([start, cut, rest]) => Buffer.concat([start.subarray(0, cut), rest]));
  const type = fc.option(
    fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.constantFrom('image/png', 'text/csv;charset=x', 'constructor/__proto__', 'text/toString'),
    ),
    { nil: undefined },
  );
  const body = fc.oneof(
    bytes.map((each) => blob(each)),
    fc.record({ blob: fc.string() }),
    fc.record({ text: fc.string({ unit: 'binary' }) }),
  );
  await fc.assert(
    fc.asyncProperty(body, type, type, fc.string({ unit: 'binary' }), async (raw, mimeType, listed, uri) => {
      const [item] = (await validated({ ...raw, mimeType, uri }, 'doc://a', { mimeType: listed })).items;
      expect(item.mimeType).toMatch(/^[^\s"<>[\]]+\/[^\s"<>[\]]+$/);
      if (item.kind === 'image') expect(item.dimensions.width * item.dimensions.height).toBeLessThanOrEqual(1e8);
    }),
    { ...SEED, numRuns: 1500 },
  );
});

test.each([
  ['login.pdf', 'Named as application/pdf, but the bytes are HTML. Shown as source.'],
  ['orders.csv', 'Named as text/csv, but the bytes are HTML. Shown as source.'],
  ['login.html', undefined],
  ['page.php', undefined],
])('without a type, a web page named %s has the finding %s', async (name, message) => {
  const { items } = await validated(blob('<!doctype html><title>Sign in</title>'), `folder:///${name}`);
  expect(items[0].findings[0]?.message).toBe(message);
});
