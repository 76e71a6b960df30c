import type { PassageIndex } from './passage-index';

export type IndexMethods = Pick<PassageIndex, 'put' | 'remove' | 'search' | 'knowsEveryWord' | 'match'>;

/** The thread takes a list of these, and answers with the list of their results. */
export interface IndexRequest {
  readonly method: keyof IndexMethods;
  readonly args: readonly unknown[];
}
