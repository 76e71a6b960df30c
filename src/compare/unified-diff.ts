import { structuredPatch } from 'diff';

export function difference(before: string, after: string): string {
  return structuredPatch('', '', before, after, undefined, undefined, { context: 3 })
    .hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
      ...lines,
    ])
    .join('\n');
}
