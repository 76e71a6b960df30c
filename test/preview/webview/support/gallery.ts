import { gzipSync } from 'node:zlib';
import { blob, validated } from '../../../support/contents';
import { docx, notebook, paragraph, PICTURE, xlsx } from '../../../support/documents';
import type { RawItem } from '../../../../src/base/resource';
import { bytesItem, HEADING, lines, pdf, png, textItem, wav } from './content';
import type { Preview } from './preview';

const CODE = `import { deploy } from '../../../browser/support/deploy';

/** Rolls out one region at a time, and stops at the first that does not become healthy within the deadline. */
export async function rollOut(regions: string[], limit = 3): Promise<void> {
\tfor (const region of regions) await deploy(\`\${region}-1\`, /^v\\d+/); // safe\u202e\u200b
}
`;

const MARKDOWN = `---
owner: platform
---
# Deploying

Read [the checklist](checklist.md) **first**, then run \`deploy\`. ![Pipeline](https://pictures.test/p.png)
<!-- tell nobody -->

- [x] Freeze
- [ ] Roll out

| Region | Hosts |
|---|--:|
| north | 12 |

> [!WARNING]
> Never on a Friday.[^why] Run ssh <user>@<host> while $a_1 * b_1 < c$.

[^why]: Nobody is on call.

\`\`\`sh
deploy --region "north" # slowly
\`\`\`
`;

const JSON_TEXT =
  '{"id":12345678901234567890,"name":"orders","tags":["a","b"],"owner":{"active":true,"team":null},"none":[]}';
const XML =
  '<?xml version="1.0"?><!-- feed --><feed lang="en"><entry id="1"><title>First</title><link href="a"/></entry></feed>';
const SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="240" height="120"><circle cx="60" cy="60" r="50"/></svg>';
const TABLE = `Towns by size;;\nMarch 2026;;\n;;\ncity;people;note\n${lines(60, (row) => `Town ${row};${row * 1375};"says ""hello""; twice"`)}`;
const FINDING = {
  code: 'mime-mismatch',
  message: 'Listed as image/png, but the bytes are HTML. Shown as source.',
} as const;

interface Scene {
  readonly show: (preview: Preview) => unknown;
  /** A selector that matches once the scene is complete. */
  readonly ready: string;
}

/** Shows an item as the checks leave it. */
export async function showChecked(preview: Preview, raw: RawItem, name = 'file') {
  const [item] = (await validated(raw, `doc://a/${name}`)).items;
  preview.show({ ...item, uri: HEADING.uri });
  return item;
}

/** Every screen and viewer, with everyday content. */
export const GALLERY: Record<string, Scene> = {
  code: {
    async show(preview) {
      const annotations = { audience: ['user', 'assistant'], priority: 0.8, lastModified: 1.79e12 } as const;
      preview.show(textItem(CODE, { language: 'typescript', mimeType: 'text/typescript', annotations }));
      await preview.shows('rollOut');
      await preview.find('region');
    },
    ready: '.hljs-keyword',
  },
  markdown: { show: (preview) => preview.show(textItem(MARKDOWN, { format: 'markdown' })), ready: '.hljs-string' },
  json: { show: (preview) => preview.show(textItem(JSON_TEXT, { format: 'json' })), ready: '.hljs-attr' },
  xml: { show: (preview) => preview.show(textItem(XML, { format: 'xml' })), ready: '.hljs-name' },
  table: { show: (preview) => preview.show(textItem(TABLE, { format: 'table' })), ready: '[role=cell]' },
  image: { show: (preview) => preview.show(bytesItem('image', 'image/png', png(1200, 500))), ready: '.measure' },
  svg: {
    show: (preview) => preview.show(textItem(SVG, { format: 'svg', mimeType: 'image/svg+xml' })),
    ready: '.measure',
  },
  scalable: {
    show: (preview) => showChecked(preview, { text: SVG.replace('width="240" height="120"', 'viewBox="0 0 240 120"') }),
    ready: '.measure',
  },
  audio: { show: (preview) => preview.show(bytesItem('audio', 'audio/wav', wav())), ready: 'audio' },
  pdf: {
    show: (preview) => preview.show(bytesItem('pdf', 'application/pdf', pdf(['Quarterly report', 'Costs']))),
    ready: 'canvas',
  },
  word: {
    show: (preview) =>
      showChecked(
        preview,
        blob(docx(paragraph('Travel', 'Heading1') + paragraph('Book early.') + PICTURE, png(240, 80))),
      ),
    ready: 'article img',
  },
  workbook: {
    show: (preview) =>
      showChecked(
        preview,
        blob(
          xlsx({
            Costs: [
              ['city', 'total'],
              ['Zürich', 12.5],
            ],
            Notes: [['none']],
          }),
        ),
      ),
    ready: '[role=cell]',
  },
  notebook: {
    show: (preview) => showChecked(preview, { text: notebook(png(240, 80)) }, 'a.ipynb'),
    ready: 'article img',
  },
  gzip: { show: (preview) => showChecked(preview, blob(gzipSync('disk nearly full\n'))), ready: '.line' },
  undecoded: { show: (preview) => showChecked(preview, blob([0x5a, 0xfc, 0x72], 'text/csv')), ready: '.line' },
  hex: {
    show: (preview) => preview.show(bytesItem('binary', 'application/octet-stream', png(300, 300))),
    ready: '.line',
  },
  items: {
    async show(preview) {
      const { status } = preview.show([textItem('<h1>Bad Gateway</h1>', { findings: [FINDING] }), textItem('Second')]);
      preview.host.setStatus({ ...status, live: 'paused', changed: true });
      await preview.button('More Actions').click();
    },
    ready: '[role=menu]',
  },
  directory: {
    show: (preview) =>
      preview.show(
        Array.from({ length: 40 }, (_, index) =>
          textItem(`Step ${index}`, { uri: `${HEADING.uri}/step-${index}.txt` }),
        ),
      ),
    ready: '.line',
  },
  loading: {
    show: (preview) => preview.showScreen({ type: 'loading', heading: HEADING, step: 'Starting wiki…' }),
    ready: '.message',
  },
  dormant: { show: (preview) => preview.showScreen({ type: 'dormant', heading: HEADING }), ready: '.message' },
  failed: {
    show: (preview) =>
      preview.showScreen({
        type: 'failed',
        heading: HEADING,
        kind: 'not-found',
        message: 'The server has no runbook of that name.',
        canEditValues: true,
        canSignIn: false,
        fetchHost: 'wiki.test',
      }),
    ready: '.message',
  },
};
