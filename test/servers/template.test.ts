import fc from 'fast-check';
import { expect, test } from 'vitest';
import { looksSecret, valueChoices } from '../../src/servers/templates/choices';
import { couldProduce, UriTemplate } from '../../src/servers/templates/uri-template';
import { SEED, TOKEN } from '../support/contents';

const expand = (template: string, values: object) => new UriTemplate(template).expand(new Map(Object.entries(values)));

test.each([
  ['x://{a}', { a: 'p/q é%20' }, 'x://p%2Fq%20%C3%A9%2520'],
  ['x://{+a}', { a: 'p/q é%20 5%' }, 'x://p/q%20%C3%A9%20%205%25'],
  ['x://h{#a}', { a: 'p/q' }, 'x://h#p/q'],
  ['x://h{.a,b}', { a: 'tar', b: 'gz' }, 'x://h.tar.gz'],
  ['x://h{/a*}', { a: 'p/q r' }, 'x://h/p/q%20r'],
  ['x://h{;a,b}', { a: '1', b: '2' }, 'x://h;a=1;b=2'],
  ['x://h{?a,b}', { a: undefined, b: '&v0' }, 'x://h?b=%26v0'],
  ['x://h?z=1{&a*}', { a: '1,2' }, 'x://h?z=1&a=1&a=2'],
  ['x://{a:2}/{a}', { a: '😀😀😀' }, `x://${encodeURI('😀😀/😀😀😀')}`],
  ['x://h{?user-id,my%20name}', { 'user-id': '1', 'my%20name': '2' }, 'x://h?user-id=1&my%20name=2'],
  ['Acme://Café menu/{constructor}', { constructor: 'a' }, 'Acme://Café menu/a'],
  ['x://{a}/{b}{?c}', { a: '1' }, 'x://1/{b}{?c}'],
])('%s with %o', (template, values, uri) => {
  expect(expand(template, values)).toBe(uri);
});

test('each variable is asked once, and is optional only where every use is', () => {
  const { variables } = new UriTemplate('x://{a}/{+b}{?a,c}');
  expect(variables.map(({ name, isOptional }) => [name, isOptional])).toEqual([
    ['a', false],
    ['b', false],
    ['c', true],
  ]);
});

test.each(['x://{a', 'x://a}', 'x://{}', 'x://{=a}', 'x://{a:0}'])('%s is refused with its fault', (template) => {
  expect(() => new UriTemplate(template)).toThrow(/not valid/);
});

test('any value is encoded once, and stays in its place', () => {
  const template = 'x://h/{a}/end{?b}';
  const value = fc.string({ unit: 'binary', minLength: 1 });
  fc.assert(
    fc.property(value, value, (a, b) => {
      const uri = expand(template, { a, b });
      expect(/^x:\/\/h\/([^/?#&]*)\/end\?b=([^/?#&]*)$/.exec(uri).slice(1).map(decodeURIComponent)).toEqual([a, b]);
      expect(couldProduce(template, uri)).toBe(true);
      expect(couldProduce('x://other/{a}', uri)).toBe(false);
    }),
    SEED,
  );
});

test('the first row is what was typed, or skipping', () => {
  const rows = (isOptional: boolean, typed: string) =>
    valueChoices({ name: 'a', isOptional, mayBeEmpty: false, isList: false }, typed, typed ? [] : ['old'], [
      'one',
      'on',
    ]).map(({ from, value }) => `${from} ${value}`);
  expect(rows(false, '')).toEqual(['recent old', 'server one', 'server on']);
  expect(rows(true, '')[0]).toBe('skip undefined');
  expect(rows(true, 'x')).toEqual(['typed x', 'server one', 'server on']);
  expect(rows(true, 'on')).toEqual(['server on', 'server one']);
});

test('only the value of a written-out query parameter may be empty', () => {
  const template = new UriTemplate('x://a={a}/{b}?q={q}&r=x{r}&page={page}');
  const mayBeEmpty = template.variables.filter((variable) => variable.mayBeEmpty);
  expect(mayBeEmpty.map(({ name }) => name)).toEqual(['q', 'page']);
  expect(valueChoices(mayBeEmpty[1], '', ['2'], [])[0]).toEqual({ from: 'empty', value: '' });
  expect(template.expand(new Map([['page', '']]))).toMatch(/&page=$/);
});

test('values that look like secrets are told from names', () => {
  expect([looksSecret('apiKey', 'a'), looksSecret('q', TOKEN), looksSecret('url', 'db://a:b@c')]).toEqual([
    true,
    true,
    true,
  ]);
  expect([looksSecret('table', 'order_items'), looksSecret('path', 'docs/2026/report-final.md')]).toEqual([
    false,
    false,
  ]);
});
