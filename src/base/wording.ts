const UNITS = ['KB', 'MB', 'GB', 'TB'];

/** For whole numbers. The first use of `toLocaleString` would hold up a preview's first paint. */
export function formatNumber(value: number): string {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** `1 line`, `2,100 lines` */
export function counted(count: number, singular: string, plural = `${singular}s`): string {
  return `${formatNumber(count)} ${count === 1 ? singular : plural}`;
}

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return counted(bytes, 'byte');
  const power = Math.min(Math.floor(Math.log2(bytes) / 10), UNITS.length);
  const value = bytes / 1024 ** power;
  return `${Number(value.toFixed(value < 10 ? 1 : 0))} ${UNITS[power - 1] ?? ''}`;
}

/** A large count comes from samples, and its last digits mean nothing. */
export function formatTokens(tokens: number): string {
  return `~${counted(tokens < 100_000 ? tokens : Number(tokens.toPrecision(3)), 'token')}`;
}

/** `a, b, c and 4 more` */
export function someOf(names: readonly string[], shown = 3): string {
  const rest = names.length - shown;
  return names.slice(0, shown).join(', ') + (rest > 0 ? ` and ${formatNumber(rest)} more` : '');
}

/** `5 minutes ago` */
export function formatAge(at: number): string {
  const minutes = Math.floor((Date.now() - at) / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${counted(minutes, 'minute')} ago`;
  const hours = Math.floor(minutes / 60);
  return `${hours < 48 ? counted(hours, 'hour') : counted(Math.floor(hours / 24), 'day')} ago`;
}

/** `at least 3` or `at most 9`: the bound that a value breaks, if any. */
export function outside(value: number, least = -Infinity, most = Infinity): string | undefined {
  if (value < least) return `at least ${least}`;
  return value > most ? `at most ${most}` : undefined;
}

/** `docs`, or `docs-2` where that is taken. The result is then taken too. */
export function claimName(wanted: string, taken: Set<unknown>): string {
  let name = wanted;
  for (let count = 2; taken.has(name); count++) name = `${wanted}-${count}`;
  taken.add(name);
  return name;
}
