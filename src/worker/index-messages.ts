import type { PassageIndex } from '../core/passages/passage-index';

export type IndexMethods = Pick<PassageIndex, 'put' | 'remove' | 'search'>;

/** The thread answers each with the method's result, in the order of the requests. */
export interface IndexRequest {
  readonly method: keyof IndexMethods;
  readonly args: readonly unknown[];
}
