import { render, type ComponentChild } from 'preact';

/** The blocks that exist in the page: a run of neighbours, and those parked out of sight. */
export class MountedBlocks<Data> {
  readonly #blocks = new Map<number, { readonly element: HTMLElement; readonly data: Data }>();

  constructor(
    private readonly parent: HTMLElement,
    private readonly draw: (data: Data) => ComponentChild,
  ) {}

  element(index: number): HTMLElement | undefined {
    return this.#blocks.get(index)?.element;
  }

  mount(index: number, data: Data): HTMLElement {
    let element = this.element(index);
    if (!element) {
      const next = Math.min(...[...this.#blocks.keys()].filter((other) => other > index));
      element = this.parent.insertBefore(document.createElement('div'), this.element(next) ?? null);
    }
    element.className = 'block';
    this.#blocks.set(index, { element, data });
    render(this.draw(data), element);
    return element;
  }

  /** A block that holds the focus or an end of the selection is parked instead, so that those outlive a scroll. */
  keepOnly(first: number, end: number): void {
    const held = [getSelection()?.anchorNode, getSelection()?.focusNode, document.activeElement];
    for (const [index, { element }] of this.#blocks) {
      if (index >= first && index < end) continue;
      if (held.some((node) => element.contains(node ?? null))) element.className = 'block parked';
      else this.#remove(index, element);
    }
  }

  redraw(): void {
    for (const { element, data } of this.#blocks.values()) render(this.draw(data), element);
  }

  dispose(): void {
    for (const [index, { element }] of this.#blocks) this.#remove(index, element);
  }

  #remove(index: number, element: HTMLElement): void {
    render(null, element);
    element.remove();
    this.#blocks.delete(index);
  }
}
