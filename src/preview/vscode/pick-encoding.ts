import { choose } from '../../editor/quick-input';

/** Under the names that the editor's own Reopen with Encoding gives them. */
const ENCODINGS: Readonly<Record<string, string>> = {
  'windows-1252': 'Western (Windows 1252)',
  'utf-8': 'UTF-8, with invalid bytes replaced',
  'utf-16le': 'UTF-16 LE',
  'utf-16be': 'UTF-16 BE',
  'iso-8859-15': 'Western (ISO 8859-15)',
  macintosh: 'Western (Mac Roman)',
  'windows-1250': 'Central European (Windows 1250)',
  'iso-8859-2': 'Central European (ISO 8859-2)',
  'windows-1251': 'Cyrillic (Windows 1251)',
  ibm866: 'Cyrillic (CP 866)',
  'iso-8859-5': 'Cyrillic (ISO 8859-5)',
  'koi8-r': 'Cyrillic (KOI8-R)',
  'koi8-u': 'Cyrillic (KOI8-U)',
  'windows-1253': 'Greek (Windows 1253)',
  'iso-8859-7': 'Greek (ISO 8859-7)',
  'windows-1254': 'Turkish (Windows 1254)',
  'windows-1255': 'Hebrew (Windows 1255)',
  'windows-1256': 'Arabic (Windows 1256)',
  'windows-1257': 'Baltic (Windows 1257)',
  'windows-1258': 'Vietnamese (Windows 1258)',
  'windows-874': 'Thai (Windows 874)',
  gb18030: 'Simplified Chinese (GB18030, GBK)',
  big5: 'Traditional Chinese (Big5)',
  shift_jis: 'Japanese (Shift JIS)',
  'euc-jp': 'Japanese (EUC-JP)',
  'euc-kr': 'Korean (EUC-KR)',
};

/** Undefined takes an earlier choice back. */
export function pickEncoding(): Promise<string | undefined> {
  const rows = Object.entries(ENCODINGS).map(([value, label]) => ({ label, description: value, value }));
  return choose<string | undefined>([...rows, { label: 'As the server sends it', value: undefined }], {
    title: 'Reopen with Encoding',
    placeholder: 'The choice also holds in search and attachments',
  });
}
