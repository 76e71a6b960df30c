import { expect } from 'vitest';
import { bytesItem, pdf, png, textItem, wav } from './support/content';
import { test } from './support/fixture';

test('an image fits the view, and zooms', async ({ preview }) => {
  const width = (): Promise<number> => preview.page.locator('img').evaluate(({ clientWidth }) => clientWidth);
  preview.show(bytesItem('image', 'image/png', png(2000, 100)));
  await preview.shows('2,000 × 100');
  expect(await width()).toBeLessThan(900);
  await preview.page.getByTitle('Actual Size').click();
  await expect.poll(width).toBe(2000);
  await preview.page.keyboard.press('+');
  await expect.poll(width).toBe(2500);
});

test('a damaged image is shown as hex', async ({ preview }) => {
  preview.show(bytesItem('image', 'image/png', png(9, 9).subarray(0, 20)));
  await preview.shows('The image is damaged');
  await preview.shows('89 50 4E 47');
});

test('SVG is an image that runs and loads nothing', async ({ preview }) => {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="50" height="40" onload="top.document.title = 'ran'">
    <image href="https://pictures.test/a.png"/></svg>`;
  preview.show(textItem(svg, { format: 'svg', mimeType: 'image/svg+xml' }));
  await preview.shows('50 × 40');
  expect(await preview.page.title()).toBe('Resource preview');
});

test('audio is ready to play, and does not start by itself', async ({ preview }) => {
  preview.show(bytesItem('audio', 'audio/wav', wav()));
  await expect
    .poll(() =>
      preview.page.locator('audio').evaluate(({ duration, paused }: HTMLAudioElement) => ({ duration, paused })),
    )
    .toEqual({ duration: 1, paused: true });
});

test('video plays, or says that it cannot', async ({ preview }) => {
  const recorded = await preview.page.evaluate(async () => {
    const canvas = Object.assign(document.createElement('canvas'), { width: 64, height: 48 });
    const recorder = new MediaRecorder(canvas.captureStream(), { mimeType: 'video/webm;codecs=vp8' });
    const chunks: Blob[] = [];
    recorder.ondataavailable = ({ data }) => chunks.push(data);
    recorder.start(50);
    while (new Blob(chunks).size < 300) {
      canvas.getContext('2d')?.fillRect(Math.random() * 64, 0, 9, 9);
      await new Promise(requestAnimationFrame);
    }
    recorder.stop();
    await new Promise((resolve) => (recorder.onstop = resolve));
    return new Uint8Array(await new Blob(chunks).arrayBuffer());
  });
  preview.show(bytesItem('video', 'video/webm', recorded));
  await expect
    .poll(() => preview.page.locator('video').evaluate(({ videoWidth }: HTMLVideoElement) => videoWidth))
    .toBe(64);
  preview.show(bytesItem('video', 'video/mp4', Buffer.alloc(64)));
  await preview.shows('in a format that the editor cannot play. Shown as hex.');
});

test('a PDF draws only the pages near the view, finds text on any, and ends its worker', async ({ preview }) => {
  preview.show(
    bytesItem('pdf', 'application/pdf', pdf(Array.from({ length: 60 }, (_, page) => `Chapter ${page + 1} begins`))),
  );
  await preview.shows('Page 1 of 60');
  const hasInk = (canvas: HTMLCanvasElement): boolean | undefined =>
    canvas.getContext('2d')?.getImageData(0, 0, canvas.width, canvas.height).data.includes(0);
  expect(await preview.page.locator('canvas').first().evaluate(hasInk)).toBe(true);
  await preview.find('chapter 42');
  await expect.poll(() => preview.currentMatch()).toBe('Chapter 42');
  await preview.shows('Page 42 of 60');
  expect(await preview.page.locator('.pdf-page').count()).toBeLessThan(6);
  preview.show(textItem('Something else'));
  await expect.poll(() => preview.page.workers().length).toBe(0);
});

test('a PDF with embedded fonts is drawn under the policy of the page', async ({ preview }) => {
  const printer = await preview.page.context().browser()?.newPage();
  await printer?.setContent('<h1>Crème brûlée</h1>');
  preview.show(bytesItem('pdf', 'application/pdf', (await printer?.pdf()) ?? Buffer.alloc(0)));
  await preview.shows('Crème brûlée');
  await expect
    .poll(() => preview.page.evaluate(() => [...document.fonts].map(({ status }) => status)))
    .toContain('loaded');
});

test('a damaged PDF is shown as hex', async ({ preview }) => {
  preview.show(bytesItem('pdf', 'application/pdf', Buffer.from('%PDF-1.4 and no more')));
  await preview.shows('The PDF is damaged. Shown as hex.');
});
