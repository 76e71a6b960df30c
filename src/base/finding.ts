export type FindingCode =
  | 'invalid-entry'
  | 'cursor-loop'
  | 'partial-list'
  | 'empty-contents'
  | 'nonstandard-reply'
  | 'uri-mismatch'
  | 'invalid-encoding'
  | 'mime-mismatch'
  | 'size-mismatch'
  | 'digest-mismatch'
  | 'base64-in-text'
  | 'image-too-large'
  | 'hidden-characters'
  | 'secret'
  | 'scan-incomplete';

/** Something wrong with a list or a read that did not stop it, in plain words. */
export interface Finding {
  readonly code: FindingCode;
  readonly message: string;
}
