export interface SvgSize {
  readonly width: number;
  readonly height: number;
  /** What to tell the user, as it has no size in pixels. */
  readonly label: string;
}

const UNSIZED: SvgSize = { width: 800, height: 600, label: 'no fixed size' };

/** The shape of an SVG that leaves its size to whatever shows it. A browser would call each of those 300 × 150. */
export function scalableSize(svg: string): SvgSize | undefined {
  const root = /<svg\s[^>]*/.exec(svg.slice(0, 65_536).replace(/<!--[^]*?(?:-->|$)/g, ''))?.[0] ?? '';
  if (/\s(?:width|height)\s*=\s*["']\s*[\d.]+\s*[a-z]{0,2}\s*["']/.test(root)) return undefined;
  const viewBox = /\sviewBox\s*=\s*["']([^"']*)/.exec(root)?.[1] ?? '';
  const [, , width = 0, height = 0] = viewBox
    .trim()
    .split(/[\s,]+/)
    .map(Number);
  return width > 0 && height > 0 ? { width, height, label: `viewBox ${width} × ${height}` } : UNSIZED;
}
