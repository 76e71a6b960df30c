import { setTimeout as sleep } from 'node:timers/promises';
import { oneLine } from '../base/escape';
import { giveWay } from '../base/slices';
import type { Inspector } from '../content/inspector';
import type { ContentItem } from '../content/item';
import { itemLabel } from '../content/naming';
import { textFormOf, isConverted } from '../content/text-form';
import { estimateTokens } from '../content/tokens';
import type { ValidatedContent } from '../content/validated-content';
import { isFailure, toFailure } from '../base/failure';
import type { RunJob } from '../base/jobs';
import { maskUri } from '../secrets/mask';
import { relation } from '../secrets/uri-text';
import type { ItemView, Status } from './page-messages';

/** Scanning a large body waits until the page has had the processor to paint it. */
const SCAN_DELAY = { bytes: 1 << 20, ms: 1200 };

type ItemStatus = Status['items'][number];

interface Checks {
  readonly inspector: Inspector;
  readonly runJob: RunJob;
}

export function itemViews({ items, ref }: ValidatedContent): ItemView[] {
  return items.map(({ uri, mimeType, size, annotations, changes }, index) => {
    const isChild = relation(uri, ref.uri) !== 'same';
    const label = itemLabel(uri, ref.uri, index);
    return { label, uri: oneLine(maskUri(uri), 4000), isChild, mimeType, size, annotations, changes };
  });
}

/** Secrets and tokens are those of the text form, since that is what a model would get. */
async function scanned(item: ContentItem, { inspector, runJob }: Checks, signal: AbortSignal): Promise<ItemStatus> {
  const form = await textFormOf(item, runJob, signal).catch(toFailure);
  if (isFailure(form)) return { findings: [...item.findings, { code: 'invalid-encoding', message: form.message }] };
  const { findings } = await inspector.inspect(form ?? item);
  return { findings: [...new Set([...item.findings, ...findings])], tokens: form && estimateTokens(form.text) };
}

/** What a preview says of each item: the quick findings at once, then its tokens, then what the scans find. */
export class ItemStatuses {
  readonly items: ItemStatus[];
  readonly #wanted = new AbortController();

  constructor(private readonly content: ValidatedContent) {
    this.items = content.items.map(({ findings }) => ({ findings }));
  }

  async complete(checks: Checks, onChange: () => void): Promise<void> {
    const { content, items } = this;
    const { signal } = this.#wanted;
    // The content goes to the page first.
    await sleep(0);
    for (const [index, item] of content.items.entries()) {
      const tokens = item.kind === 'text' && !isConverted(item) ? estimateTokens(item.text) : undefined;
      items[index] = { findings: item.findings, tokens };
      await giveWay();
    }
    onChange();
    if (content.size > SCAN_DELAY.bytes) await sleep(SCAN_DELAY.ms);
    for (const [index, item] of content.items.entries()) {
      if (signal.aborted) return;
      items[index] = await scanned(item, checks, signal);
      onChange();
    }
  }

  dispose(): void {
    this.#wanted.abort();
  }
}
