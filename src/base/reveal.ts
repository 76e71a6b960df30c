/** Where a preview opens: at one-based lines of an item, or at the heading or anchor that a link's fragment names. */
export type Reveal = { readonly item: number } & (
  | { readonly line: number; readonly endLine?: number | undefined; readonly anchor?: undefined }
  | { readonly anchor: string; readonly line?: undefined; readonly endLine?: undefined }
);
