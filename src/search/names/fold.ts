/** Takes away what people do not type: letter case, Latin accents and compatibility forms. */
export function fold(text: string): string {
  const lower = text.toLowerCase();
  if (!/[^\0-~]/.test(lower)) return lower;
  return lower
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC')
    .replaceAll('ς', 'σ');
}
