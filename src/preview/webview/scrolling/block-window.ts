import { type ComponentChild, render } from 'preact';
import type { Position } from '../state';

export interface BlockSource<Data> {
  readonly count: number;
  load(index: number): Promise<Data>;
}

export interface WindowOptions<Data> {
  readonly scroller: HTMLElement;
  /** Holds the blocks. Its padding stands in for those above and below. */
  readonly sheet: HTMLElement;
  readonly draw: (data: Data) => ComponentChild;
  readonly onSettled: () => void;
  readonly onError: (error: unknown) => void;
}

/** Browsers stop laying out at about 33 million device pixels, so absent blocks share at most this height. */
const MAX_HEIGHT = 6_000_000;
/** How far beyond the view blocks are kept ready. */
const MARGIN = 600;

/**
 * Scrolls through any number of blocks of unknown heights, with only those near the view in the page. Near scrolling
 * is the browser's own, pixel for pixel; a jump lands in proportion.
 * It is ours because list libraries need the number of rows, and fail past the height that a browser can lay out.
 */
export class BlockWindow<Data> {
  /** Those that exist in the page: the run from `#first` to `#end`, and any that are parked out of sight. */
  readonly #blocks = new Map<number, { readonly element: HTMLElement; readonly data: Data }>();
  #source: BlockSource<Data> = { count: 0, load: () => Promise.reject(new Error('Nothing to show.')) };
  #first = 0;
  #end = 0;
  #above = 0;
  #below = 0;
  #total = 0;
  /** The height that an absent block stands for. */
  #unit = 0;
  #wanted: Position | undefined;
  #settling: Promise<void> | undefined;

  constructor(private readonly options: WindowOptions<Data>) {}

  get position(): Position {
    if (this.#wanted) return this.#wanted;
    let offset = this.options.scroller.scrollTop - this.#above;
    let block = this.#first;
    for (; block < this.#end - 1 && offset >= this.#height(block); block++) offset -= this.#height(block);
    return { block, offset };
  }

  /** The position in blocks and fractions of one. */
  get progress(): number {
    const { block, offset } = this.position;
    return block + Math.max(0, Math.min(0.999, offset / (this.#height(block) || Infinity)));
  }

  relayout(progress: number): void {
    const block = Math.floor(progress);
    this.#unit = 0;
    void this.goTo(this.#wanted ?? { block, offset: (progress - block) * this.#height(block) });
  }

  /** The blocks on screen stay until those that replace them have arrived. */
  show(source: BlockSource<Data>, position = this.position): Promise<void> {
    this.#source = source;
    return this.goTo(position);
  }

  goTo(position: Position): Promise<void> {
    this.#wanted = { ...position };
    return this.settle();
  }

  /** Brings a block into the page, without moving if it is there already. */
  async include(block: number): Promise<void> {
    await this.settle();
    if (block < this.#first || block >= this.#end) await this.goTo({ block, offset: 0 });
  }

  settle(): Promise<void> {
    this.#settling ??= this.#settle();
    return this.#settling;
  }

  /** Near scrolling lets the padding drift from what it stands for. This mends it, without moving the content. */
  align(): void {
    const { scroller } = this.options;
    const top = scroller.scrollTop;
    const above = this.#above;
    this.#padInProportion();
    if (this.#above !== above) scroller.scrollTop = top + this.#above - above;
  }

  redraw(): void {
    for (const { element, data } of this.#blocks.values()) render(this.options.draw(data), element);
  }

  dispose(): void {
    this.#source = { ...this.#source, count: 0 };
    for (const { element } of this.#blocks.values()) render(null, element);
  }

  async #settle(): Promise<void> {
    await Promise.resolve();
    for (let more = true; more && this.#source.count > 0;) {
      const source = this.#source;
      more = await this.#step(source).catch((error: unknown) => {
        if (source === this.#source) this.options.onError(error);
        return source !== this.#source;
      });
    }
    this.#settling = undefined;
    if (this.#source.count > 0) this.options.onSettled();
  }

  /** Does one thing that the view needs. False when it needs nothing. */
  async #step(source: BlockSource<Data>): Promise<boolean> {
    const { scrollTop: top, clientHeight, scrollHeight } = this.options.scroller;
    const bottom = top + clientHeight;
    const blocksEnd = this.#above + this.#height(this.#first, this.#end);
    if (this.#wanted) await this.#place(source, this.#wanted);
    else if (clientHeight === 0) return false;
    else if (top <= 0 && this.#first > 0) this.#wanted = { block: 0, offset: 0 };
    else if (bottom >= scrollHeight - 1 && top > blocksEnd && this.#end < source.count) {
      this.#wanted = { block: source.count, offset: 0 };
    } else if (top > blocksEnd + MARGIN && this.#end < source.count) {
      const skipped = Math.floor(((top - blocksEnd) / this.#below) * (source.count - this.#end));
      await this.#jump(source, this.#end + skipped, top);
    } else if (bottom < this.#above - MARGIN && this.#first > 0) {
      await this.#jump(source, Math.floor((top / this.#above) * this.#first), top);
    } else if (blocksEnd < bottom + MARGIN && this.#end < source.count) await this.#extend(source, this.#end);
    else if (this.#above > top - MARGIN && this.#first > 0) await this.#extend(source, this.#first - 1);
    else {
      this.#trim(top - 2 * MARGIN, bottom + 2 * MARGIN);
      return false;
    }
    return true;
  }

  /** A position past the last block is the end. */
  async #place(source: BlockSource<Data>, wanted: Position): Promise<void> {
    const block = Math.min(wanted.block, source.count - 1);
    const stays = block >= this.#first && block < this.#end;
    const first = stays ? this.#first : block;
    const length = Math.min(stays ? this.#end : block + 1, source.count) - first;
    const loaded = await Promise.all(Array.from({ length }, (_, index) => source.load(first + index)));
    if (wanted !== this.#wanted || source !== this.#source) return;
    this.#wanted = undefined;
    this.#replace(first, loaded);
    if (!stays || this.#unit * source.count > MAX_HEIGHT || this.#unit === 0) this.#measure();
    const offset = wanted.block < source.count ? wanted.offset : this.#height(block);
    this.#padInProportion();
    this.options.scroller.scrollTop = this.#above + this.#height(first, block) + offset;
  }

  /** Leaves the scroll position alone, since the user may still be dragging it. */
  async #jump(source: BlockSource<Data>, wanted: number, top: number): Promise<void> {
    const block = Math.min(wanted, source.count - 1);
    const data = await source.load(block);
    if (source !== this.#source) return;
    this.#replace(block, [data]);
    this.#pad(top);
    if (block === 0) this.align();
  }

  async #extend(source: BlockSource<Data>, block: number): Promise<void> {
    const data = await source.load(block);
    if (source !== this.#source) return;
    this.#mount(block, data);
    const upward = block < this.#first;
    if (upward) this.#first--;
    else this.#end++;
    this.#pad(this.#above - (upward ? this.#height(block) : 0));
    if (upward && (block === 0 || this.#above < MARGIN)) this.align();
  }

  #trim(top: number, bottom: number): void {
    let above = this.#above;
    while (this.#end - this.#first > 1 && above + this.#height(this.#first) < top) above += this.#height(this.#first++);
    while (this.#end - this.#first > 1 && above + this.#height(this.#first, this.#end - 1) > bottom) this.#end--;
    this.#unmountOthers();
    this.#pad(above);
  }

  #replace(first: number, loaded: readonly Data[]): void {
    this.#first = first;
    this.#end = first + loaded.length;
    loaded.forEach((data, index) => this.#mount(first + index, data));
    this.#unmountOthers();
  }

  #mount(block: number, data: Data): void {
    const { sheet, draw } = this.options;
    const next = this.#blocks.get(Math.min(...[...this.#blocks.keys()].filter((other) => other > block)));
    const element =
      this.#blocks.get(block)?.element ?? sheet.insertBefore(document.createElement('div'), next?.element ?? null);
    element.className = 'block';
    this.#blocks.set(block, { element, data });
    render(draw(data), element);
  }

  /** A block that holds the focus or an end of the selection is parked instead, so that those outlive a scroll. */
  #unmountOthers(): void {
    const held = [getSelection()?.anchorNode, getSelection()?.focusNode, document.activeElement];
    for (const [block, { element }] of this.#blocks) {
      if (block >= this.#first && block < this.#end) continue;
      element.className = 'block parked';
      if (held.some((node) => element.contains(node ?? null))) continue;
      render(null, element);
      element.remove();
      this.#blocks.delete(block);
    }
  }

  #measure(): void {
    const average = this.#height(this.#first, this.#end) / (this.#end - this.#first);
    this.#unit = Math.min(Math.max(average, this.#unit, 20), MAX_HEIGHT / this.#source.count);
  }

  /** Keeps the height of the whole if it can: a browser loses its grip on a scroll bar whose length changes. */
  #pad(above: number): void {
    const absent = this.#source.count - this.#end;
    this.#above = above;
    this.#below = absent && Math.max(absent, MARGIN, this.#total - above - this.#height(this.#first, this.#end));
    this.options.sheet.style.paddingBlock = `${Math.max(0, above)}px ${this.#below}px`;
  }

  #padInProportion(): void {
    const above = Math.round(this.#first * this.#unit);
    this.#total =
      above + this.#height(this.#first, this.#end) + Math.round((this.#source.count - this.#end) * this.#unit);
    this.#pad(above);
  }

  #height(first: number, end = first + 1): number {
    let height = 0;
    for (let block = first; block < end; block++) height += this.#blocks.get(block)?.element.offsetHeight ?? 0;
    return height;
  }
}
