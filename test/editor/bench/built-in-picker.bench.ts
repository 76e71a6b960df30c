// The same jobs in VS Code's own resource picker and in this extension, in one window. `npm run bench -- --editor` runs it.
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Frame } from 'playwright-core';
import { expect, it, vi } from 'vitest';
import { useEditor } from '../support/editor';

const BUILT_IN = 'workbench.mcp.browseResources';
const ROWS = '.quick-input-widget .monaco-list-row';
const LAST = 'invoice-99999';
/** Between two measurements, so that one does not pay for the other. */
const SETTLE_MS = 2000;
const EAGERLY = { timeout: 180_000, interval: 5 };

const server = (kind: string) => ({
  command: process.execPath,
  args: [path.join(import.meta.dirname, 'ledger-server.mjs'), kind],
});
const editor = useEditor(() => ({ logs: server('logs') }));
const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

async function timed(work: () => Promise<unknown>) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function longestStall(work: () => Promise<unknown>) {
  await editor.driver.call('watchStalls');
  await work();
  await sleep(SETTLE_MS);
  return editor.driver.call<number>('longestStall');
}

function report(job: string, ours: number, builtIn: number, leastRatio: number) {
  const ratio = builtIn / ours;
  console.log(`${job}: ${Math.round(ours)} ms against ${Math.round(builtIn)} ms built in, ${ratio.toFixed(1)} ×`);
  expect.soft(ratio, job).toBeGreaterThanOrEqual(leastRatio);
}

const reportStall = (job: string, ms: number) => console.log(`${job}, longest stall: ${Math.round(ms)} ms`);

function shows(frame: Frame, selector: string, text: string) {
  const isShown = ([where, what]: string[]) =>
    [...document.querySelectorAll<HTMLElement>(where)].some(
      (each) => each.offsetParent && each.textContent.includes(what),
    );
  return frame.waitForFunction(isShown, [selector, text], { timeout: EAGERLY.timeout });
}

async function openPicker(command: string) {
  void editor.command(command);
  await editor.picker.locator('input:visible').first().waitFor();
}

async function openWithOurs(name: string) {
  // A frame that is being replaced cannot be asked.
  const holdsLog = (frame: Frame) =>
    frame.evaluate(() => document.body.innerText.includes('START_OF_LOG')).catch(() => false);
  const pages = () => editor.page.frames().filter((frame) => frame.parentFrame()?.parentFrame());
  return timed(async () => {
    void editor.command('mcpResources.open', { server: 'logs', uri: `ledger://logs/${name}.txt` });
    await vi.waitUntil(async () => (await Promise.all(pages().map(holdsLog))).includes(true), EAGERLY);
  });
}

async function openWithBuiltIn(name: string) {
  await openPicker(BUILT_IN);
  await editor.choice(name).waitFor();
  return timed(async () => {
    await editor.choice(name).click();
    await shows(editor.page.mainFrame(), '.editor-instance', 'START_OF_LOG');
  });
}

async function inNewTabs(open: (name: string) => Promise<number>, names: string[]) {
  const times: number[] = [];
  for (const name of names) {
    times.push(await open(name));
    await editor.command('workbench.action.closeAllEditors');
    await sleep(SETTLE_MS);
  }
  return times;
}

/** On the page's own clock, from the input to the frame that shows the row. */
async function keystroke(number: string) {
  for (let digit = 0; digit < number.length; digit++) await editor.page.keyboard.press('Shift+ArrowLeft');
  await sleep(SETTLE_MS);
  const watch = await editor.page.evaluateHandle(
    ([rows, name]) => {
      const { promise, resolve } = Promise.withResolvers<number>();
      const onInput = ({ timeStamp }: Event) => {
        const onFrame = () => {
          const isShown = [...document.querySelectorAll(rows)].some(({ textContent }) => textContent.includes(name));
          if (isShown) resolve(performance.now() - timeStamp);
          else requestAnimationFrame(onFrame);
        };
        requestAnimationFrame(onFrame);
      };
      document.addEventListener('beforeinput', onInput, { capture: true, once: true });
      return { promise };
    },
    [ROWS, `invoice-${number}`],
  );
  await editor.page.keyboard.insertText(number);
  return watch.evaluate(({ promise }) => promise);
}

async function search(start: () => Promise<unknown>) {
  const cold = await timed(async () => {
    await start();
    await editor.page.keyboard.insertText(LAST);
    await shows(editor.page.mainFrame(), ROWS, LAST);
  });
  const keystrokes: number[] = [];
  for (let step = 1; step <= 9; step++) keystrokes.push(await keystroke(String(step * 10_007)));
  await editor.dismissQuestions();
  return { cold, keystroke: median(keystrokes) };
}

it('opens large texts', { timeout: 600_000 }, async () => {
  // The editor is still starting for a while after its window shows.
  await sleep(10 * SETTLE_MS);
  reportStall('The first connection', await longestStall(() => editor.api.list('logs')));
  const fives = ['5-warm', '5-first', '5-second', '5-third'];
  const ours = median((await inNewTabs(openWithOurs, fives)).slice(1));
  let large = 0;
  const stall = await longestStall(async () => ([large] = await inNewTabs(openWithOurs, ['50-large'])));
  const builtIn = median((await inNewTabs(openWithBuiltIn, fives)).slice(1));
  report('Open 5 MB', ours, builtIn, 3);
  report('Open 50 MB, against 5 MB', large, builtIn, 1);
  reportStall('Open 50 MB, with the parsing of its reply', stall);
});

it('searches 100,000 entries', { timeout: 600_000 }, async () => {
  editor.profile.setUserServers({ invoices: server('invoices') });
  await expect.poll(async () => (await editor.api.servers()).map(({ name }) => name)).toEqual(['invoices']);
  await sleep(2 * SETTLE_MS);
  let ours = { cold: 0, keystroke: 0 };
  const stall = await longestStall(async () => {
    ours = await search(() => {
      void editor.command('mcpResources.connect', { server: 'invoices' });
      return openPicker('mcpResources.search');
    });
  });
  await editor.command('mcpResources.disconnect', { server: 'invoices' });
  await sleep(SETTLE_MS);
  const builtIn = await search(() => openPicker(BUILT_IN));
  report('Find the last entry from cold', ours.cold, builtIn.cold, 25);
  report('A keystroke', ours.keystroke, builtIn.keystroke, 3);
  reportStall('Listing and searching', stall);
});
