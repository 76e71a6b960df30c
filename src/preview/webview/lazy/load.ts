import { assetUrl } from '../host';
import type * as markdownDom from './markdown-dom';
import type * as pdf from './pdf';

interface Modules {
  'markdown-dom': typeof markdownDom;
  pdf: typeof pdf;
}

/** Each module of this folder is a bundle of its own, fetched when content first needs it. */
export function load<Name extends keyof Modules>(name: Name): Promise<Modules[Name]> {
  return import(assetUrl(`${name}.js`)) as Promise<Modules[Name]>;
}
