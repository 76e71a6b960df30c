import * as z from 'zod';
import type { Field, FieldValue } from '../../base/question';
import { outside } from '../../base/wording';

const FORMATS = {
  email: [z.email(), 'an email address'],
  uri: [z.url(), 'a full URI'],
  date: [z.iso.date(), 'a date such as 2026-01-31'],
  'date-time': [z.iso.datetime({ offset: true }), 'a time such as 2026-01-31T09:30:00Z'],
} as const;

/** What typed text means for a field. Nothing typed leaves the field out. */
export function typedValue(field: Field, text: string): FieldValue | undefined {
  if (field.type !== 'number') return text === '' ? undefined : text;
  return text.trim() === '' ? undefined : /^\s*[+-]?[\d.]+(?:e[+-]?\d+)?\s*$/i.test(text) ? Number(text) : NaN;
}

/** Why a value cannot be sent, in words for the user. */
export function fieldProblem(field: Field, value: FieldValue | undefined): string | undefined {
  if (value === undefined) return field.required ? 'A value is required.' : undefined;
  if (field.type === 'number' && typeof value === 'number') {
    if (!Number.isFinite(value)) return 'Enter a number, such as 12 or 1.5.';
    if (field.integer && !Number.isSafeInteger(value)) return 'Enter a whole number.';
    const bound = outside(value, field.minimum, field.maximum);
    return bound && `Enter ${bound}.`;
  }
  if (field.type === 'string' && typeof value === 'string') {
    const [schema, description] = field.format ? FORMATS[field.format] : [];
    if (schema && !schema.safeParse(value).success) return `Enter ${description}.`;
    const bound = outside(Array.from(value).length, field.minLength, field.maxLength);
    return bound && `Enter ${bound} characters.`;
  }
  if (field.type === 'choices' && typeof value === 'object') {
    const bound = outside(value.length, field.minItems, field.maxItems);
    return bound && `Choose ${bound}.`;
  }
  return undefined;
}

export function describeValue(field: Field, value: FieldValue | undefined): string {
  if (value === undefined) return 'not given';
  if (typeof value === 'boolean') return value ? 'Yes' : 'No';
  const choices = 'choices' in field ? field.choices : [];
  const labelled = (each: string | number): string => choices.find((c) => c.value === each)?.label ?? String(each);
  return typeof value === 'object' ? value.map(labelled).join(', ') || 'none' : labelled(value);
}

export interface WebAddress {
  readonly href: string;
  readonly host: string;
  /** Reasons to look twice. */
  readonly warnings: readonly string[];
}

/** Undefined for anything but a web address: another scheme could start a program or run a command. */
export function webAddress(url: string): WebAddress | undefined {
  if (!URL.canParse(url)) return undefined;
  const { href, protocol, host, hostname, username } = new URL(url);
  if (protocol !== 'https:' && protocol !== 'http:') return undefined;
  const warnings = [
    /(?:^|\.)xn--/.test(hostname) && 'The host name has non-Latin letters, which can imitate another site.',
    username !== '' && 'The text before the @ is not the host.',
    protocol === 'http:' && 'The connection is not encrypted.',
  ];
  return { href, host, warnings: warnings.filter((warning) => warning !== false) };
}
