import type { Syntax } from '../../base/jobs';
import type { TextItem } from '../item';

const OPENAPI_VERSION = /^\ufeff?["']?(?:openapi|swagger)["']?: *["']?\d|"(?:openapi|swagger)"\s*:\s*"\d/m;
/** Writers that sort keys put the version after the components, so more than the start is looked at. */
const OPENAPI_SAMPLE = 8 << 20;

export function syntaxOf({ format, language, text }: TextItem): Syntax {
  if (format === 'markdown' || format === 'table') return format;
  if (language === 'asciidoc' || language === 'rst' || language === 'html') return language;
  const isData = language === 'yaml' || language === 'json';
  return isData && OPENAPI_VERSION.test(text.slice(0, OPENAPI_SAMPLE)) ? 'openapi' : 'plain';
}
