import { expect, test } from 'vitest';
import type { Field } from '../../src/base/question';
import { fieldProblem, typedValue, webAddress } from '../../src/servers/reading/form-fields';

const COUNT = { type: 'number', integer: true, minimum: 1, maximum: 9 };

test.each([
  [COUNT, ' 3 ', undefined],
  [COUNT, '', 'A value is required.'],
  [COUNT, '0x3', 'Enter a number, such as 12 or 1.5.'],
  [COUNT, '1.5', 'Enter a whole number.'],
  [COUNT, '10', 'Enter at most 9.'],
  [{ ...COUNT, required: false }, '', undefined],
  [{ type: 'string', maxLength: 2 }, '😀😀', undefined],
  [{ type: 'string', minLength: 2 }, 'a', 'Enter at least 2 characters.'],
  [{ type: 'string', format: 'email' }, 'a', 'Enter an email address.'],
  [{ type: 'string', format: 'date' }, '2026-02-30', 'Enter a date such as 2026-01-31.'],
  [{ type: 'string', format: 'date-time' }, '2026-02-03T10:00:00+01:00', undefined],
])('%j takes %j: %s', (shape, text, problem) => {
  const field = { name: 'f', required: true, ...shape } as Field;
  expect(fieldProblem(field, typedValue(field, text))).toBe(problem);
});

test('only a web address may be opened, and a misleading one is pointed out', () => {
  for (const url of ['file:///etc/passwd', 'command:x', 'vscode://x', 'nothing'])
    expect(webAddress(url)).toBeUndefined();
  expect(webAddress('https://wiki.test/a?b=%26')).toEqual({
    href: 'https://wiki.test/a?b=%26',
    host: 'wiki.test',
    warnings: [],
  });
  expect(webAddress('http://bank.test@wіki.test/').warnings).toHaveLength(3);
});
