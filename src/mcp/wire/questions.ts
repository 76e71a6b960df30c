import * as z from 'zod';
import { Failure } from '../../base/failure';
import { LIMITS } from '../../base/limits';
import type { Choice, Field, Question } from '../../base/question';
import { excerpt, hint, jsonObject, label, parseResult, sifted } from './schemas';

const count = hint(z.int().min(0));
const titled = hint(z.array(z.object({ const: z.string(), title: label })).min(1));
const options = z.object({
  enum: hint(z.array(z.string()).min(1)),
  enumNames: hint(z.array(z.string())),
  oneOf: titled,
  anyOf: titled,
});

const choices = options.transform(({ enum: values, enumNames, oneOf, anyOf }, context): Choice[] => {
  const found =
    (oneOf ?? anyOf)?.map((option) => ({ value: option.const, label: option.title ?? option.const })) ??
    values?.map((value, index) => ({ value, label: enumNames?.[index] ?? value }));
  if (!found) context.addIssue('no choices');
  return found ?? [];
});

const captions = z.object({ title: label, description: label }).catch({});
const textDefault = z.object({ default: hint(z.string()) });

/** Choices come first: they are strings too. */
const fieldKind = z.union([
  z
    .object({
      type: z.literal('array'),
      items: choices,
      minItems: count,
      maxItems: count,
      default: hint(z.array(z.string())),
    })
    .transform(({ items, ...rest }) => ({ ...rest, type: 'choices' as const, choices: items })),
  choices.transform((found) => ({ type: 'choice' as const, choices: found })).and(textDefault),
  textDefault.extend({
    type: z.literal('string'),
    format: hint(z.enum(['email', 'uri', 'date', 'date-time'])),
    minLength: count,
    maxLength: count,
  }),
  z
    .object({
      type: z.enum(['number', 'integer']),
      minimum: hint(z.number()),
      maximum: hint(z.number()),
      default: hint(z.number()),
    })
    .transform((rest) => ({ ...rest, type: 'number' as const, integer: rest.type === 'integer' })),
  z.object({ type: z.literal('boolean'), default: hint(z.boolean()) }),
]);

const message = z.string().catch('');
const urlQuestion = z.object({ mode: z.literal('url'), message, url: z.string() });
const formQuestion = z.object({
  mode: z.literal('form').nullish(),
  message,
  requestedSchema: z.object({ properties: jsonObject.catch({}), required: sifted(z.string()).catch([]) }),
});

/** Takes the parameters of `elicitation/create`, which are the same in every revision. */
export function parseQuestion(params: unknown): Question {
  const url = urlQuestion.safeParse(params);
  if (url.success) return url.data;
  const form = parseResult(formQuestion, params);
  const { properties, required } = form.requestedSchema;
  const fields = withinQuestionLimit(Object.entries(properties)).flatMap(([name, schema]) =>
    parseField(name, schema, required.includes(name)),
  );
  return { mode: 'form', message: form.message, fields };
}

export function withinQuestionLimit<T>(asked: readonly T[]): readonly T[] {
  if (asked.length <= LIMITS.questionsAtOnce) return asked;
  throw new Failure('upstream', `The server asks for more than ${LIMITS.questionsAtOnce} things at once.`);
}

function parseField(name: string, schema: unknown, required: boolean): Field[] {
  const kind = fieldKind.safeParse(schema);
  if (kind.success) return [{ name, required, ...captions.parse(schema), ...kind.data }];
  if (!required) return [];
  throw new Failure('upstream', `The server asks for "${excerpt(name, 80)}" in a form that MCP does not define.`);
}
