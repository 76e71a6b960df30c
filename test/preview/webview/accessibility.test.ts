import path from 'node:path';
import { expect } from 'vitest';
import { test } from './support/fixture';
import { GALLERY } from './support/gallery';
import { THEMES } from './support/themes';

/** Name a folder here to get a picture of each scene in each theme and width. */
const { SCREENSHOTS } = process.env;

test.for(Object.entries(GALLERY))('%s passes axe-core and fits, in each theme', async ([name, scene], { preview }) => {
  const { page } = preview;
  await scene.show(preview);
  await page.locator(scene.ready).first().waitFor();
  for (const theme of THEMES) {
    await preview.setTheme(theme);
    expect(await preview.accessibilityFaults(), theme).toEqual([]);
    for (const width of [340, 900]) {
      await page.setViewportSize({ width, height: 600 });
      expect(await page.locator('.page').evaluate(({ scrollWidth }) => scrollWidth)).toBe(width);
      if (SCREENSHOTS) await page.screenshot({ path: path.join(SCREENSHOTS, `${name}-${theme}-${width}.png`) });
    }
  }
});
