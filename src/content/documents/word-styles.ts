import { child, children, type Tag, valueAt } from './markup';

/** The named styles of a Word document, through which a paragraph or a run gets most of its properties. */
export class Styles {
  readonly #byId: ReadonlyMap<string | undefined, Tag>;

  constructor(styles: Tag | undefined) {
    this.#byId = new Map(children(styles, 'style').map((style) => [style.attributes.styleId ?? '', style]));
  }

  /** The style and those that it is based on, nearest first. */
  chain(id: string | undefined): Tag[] {
    const chain: Tag[] = [];
    for (let style = this.#byId.get(id); style && !chain.includes(style);) {
      chain.push(style);
      style = this.#byId.get(valueAt(style, 'basedOn'));
    }
    return chain;
  }

  /** Word stores the names of its own styles in English, whatever language it shows them in. */
  names(id: string | undefined): string[] {
    const names = this.chain(id).map((style) => valueAt(style, 'name') ?? style.attributes.styleId ?? '');
    return names.length > 0 || id === undefined ? names : [id];
  }
}

/** A property, from the first of an element and its styles that sets it. */
export function inherited(holders: readonly Tag[], ...path: string[]): Tag | undefined {
  const setter = holders.find((holder) => child(holder, ...path));
  return child(setter, ...path);
}
