import { render } from 'preact';
import { drawRuns } from '../../source/run-spans';
import { colour } from '../../workers/deadline-worker';

/** Colours the fenced code that names its language. Code with marks for hidden characters stays as it is. */
export async function colourCode(root: ParentNode, signal: AbortSignal): Promise<void> {
  const blocks = [...root.querySelectorAll<HTMLElement>('code[data-language]:not(:has(*))')];
  if (blocks.length === 0) return;
  const colours = await colour(
    blocks.map(({ textContent, dataset }) => ({ text: textContent, language: dataset.language ?? '' })),
    signal,
  );
  blocks.forEach((block, index) => {
    const text = block.textContent;
    block.replaceChildren();
    render(drawRuns({ start: 0, text, hidden: [] }, { start: 0, end: text.length }, colours[index]), block);
  });
}
