import { markdownBlock, markdownText } from '../base/escape';
import type { Delivery } from '../delivery/deliver';
import { type Progress, toCaller } from '../delivery/destination';
import { textOf } from '../delivery/envelope';
import { omissionNotes } from '../delivery/news';
import type { LeftOut, ResourceRequest } from '../delivery/request';
import { maskText } from '../secrets/mask';
import type { ContextSet } from './set-library';

/**
 * A set as one Markdown file, for somebody who will give it to a model of their own. Each item is in a code block, so that
 * nothing in it loads or runs. Undefined where all was left out.
 */
export async function setDocument(
  { name, description }: ContextSet,
  request: ResourceRequest,
  delivery: Delivery,
  progress: Progress,
): Promise<{ text: string | undefined; leftOut: readonly LeftOut[] }> {
  const destination = toCaller({ method: 'export', toChat: false, progress });
  const { envelopes, leftOut } = await delivery.deliver(request, destination);
  const blocks = [
    `# ${markdownText(name)}`,
    ...(description ? [markdownText(maskText(description))] : []),
    ...omissionNotes(leftOut).map(markdownText),
    ...envelopes.flatMap((each) => [
      `## ${markdownText(each.excerpt.item.title)}`,
      markdownBlock(textOf(each), 'text'),
    ]),
  ];
  return { text: envelopes.length > 0 ? `${blocks.join('\n\n')}\n` : undefined, leftOut };
}
