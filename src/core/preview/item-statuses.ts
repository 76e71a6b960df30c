import { setTimeout as sleep } from 'node:timers/promises';
import { giveWay } from '../async/slices';
import type { Inspector } from '../content/inspector';
import { estimateTokens } from '../content/tokens';
import type { ValidatedContent } from '../content/validated-content';
import type { Status } from './page-messages';

/** Scanning a large body waits until the page has had the processor to paint it. */
const SCAN_DELAY = { bytes: 1 << 20, ms: 1200 };

/** What a preview says of each item: the quick findings at once, then its tokens, then what the scans find. */
export class ItemStatuses {
  readonly items: Status['items'][number][];

  constructor(private readonly content: ValidatedContent) {
    this.items = content.items.map(({ findings }) => ({ findings }));
  }

  async complete(inspector: Inspector, isWanted: () => boolean, onChange: () => void): Promise<void> {
    const { content, items } = this;
    // The content goes to the page first.
    await sleep(0);
    for (const [index, item] of content.items.entries()) {
      items[index] = { findings: item.findings, tokens: item.kind === 'text' ? estimateTokens(item.text) : undefined };
      await giveWay();
    }
    onChange();
    if (content.size > SCAN_DELAY.bytes) await sleep(SCAN_DELAY.ms);
    for (const [index, item] of content.items.entries()) {
      if (!isWanted()) return;
      items[index] = { ...items[index], findings: (await inspector.inspect(item)).findings };
      onChange();
    }
  }
}
