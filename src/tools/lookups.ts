import { unescape } from 'node:querystring';
import { Failure } from '../base/failure';
import type { ResourceEntry, TemplateEntry, VariableGuide } from '../base/resource';
import type { Tool, ToolValues } from '../base/tool';
import { someOf } from '../base/wording';
import { maskedStart, maskUri } from '../secrets/mask';
import { type Adapted, pathOf } from './adapter';
import { type FilledLookup, lookupTemplate, parseLookup } from './lookup-uri';
import { Parameters } from './parameters';
import { textOfValue, type ValueType } from './value-type';

const NAMED_VALUES_LENGTH = 60;
const MOST_LISTED = 10_000;

type Given = ReadonlyMap<string, string | undefined>;

/** `find_tickets`, `find-tickets` and `findTickets` are all "Find tickets". */
function inWords(name: string): string {
  const spaced = name.replace(/(?<=[a-z\d])[A-Z](?=[a-z])/g, (capital) => ` ${capital.toLowerCase()}`);
  const words = spaced.replace(/[\s_.-]+/g, ' ').trim() || name;
  return words.charAt(0).toUpperCase() + words.slice(1);
}

function titleOfTool({ title, name }: Tool): string {
  return title === undefined || title === name ? inWords(name) : title;
}

/** The values of one name that the listed resources have, where their other values agree with those already given. */
function listedValues(name: string, adapted: Adapted, listed: readonly ResourceEntry[], given: Given): string[] {
  const { prefix, adapter } = adapted;
  const found = new Set<string>();
  for (const { uri } of adapter.valuesOf ? listed.slice(0, MOST_LISTED) : []) {
    const values = uri.startsWith(prefix) ? adapter.valuesOf?.(pathOf(prefix, uri)) : undefined;
    const value = values?.get(name);
    const agrees = ([other, own]: [string, string]): boolean => other === name || (given.get(other) ?? own) === own;
    if (values && value !== undefined && [...values].every(agrees)) found.add(value);
  }
  return [...found];
}

function guideTo(name: string, type: ValueType, adapted: Adapted | undefined): VariableGuide {
  return {
    title: inWords(name),
    description: type.description,
    default: type.default,
    choices(listed, given) {
      const known = adapted ? listedValues(name, adapted, listed, given) : [];
      return [...new Set([...(type.default === undefined ? [] : [type.default]), ...type.choices, ...known])];
    },
    accept(text) {
      const verdict = type.parse(text);
      return 'value' in verdict ? { value: textOfValue(verdict.value) } : verdict;
    },
  };
}

export function templateOf(tool: Tool, adapted?: Adapted): TemplateEntry {
  const parameters = new Parameters(tool.inputSchema);
  return {
    uriTemplate: lookupTemplate(tool.name, parameters.required, parameters.optional),
    name: tool.name,
    title: titleOfTool(tool),
    description: tool.description,
    icons: tool.icons,
    isUnmarked: tool.effect === 'unmarked',
    guideTo(variable) {
      const name = unescape(variable);
      const type = parameters.typeOf(name);
      return type && guideTo(name, type, adapted);
    },
  };
}

/** The values in the types of the tool's schema. Fails for any that the schema forbids, so that no call is wasted. */
export function valuesFor(tool: Tool, { texts }: FilledLookup): ToolValues {
  const parameters = new Parameters(tool.inputSchema);
  const refusal = (message: string): Failure => new Failure('invalid-argument', message);
  const typed = [...texts].map(([name, text]): [string, unknown] => {
    const verdict = parameters.typeOf(name)?.parse(text);
    if (!verdict) {
      const known = someOf([...parameters.required, ...parameters.optional], 10) || 'none';
      throw refusal(`${tool.name} has no value named "${name}". It takes ${known}.`);
    }
    if ('problem' in verdict) throw refusal(`The value of "${name}" does not fit ${tool.name}. ${verdict.problem}`);
    return [name, verdict.value];
  });
  const values = parameters.nested(new Map(typed));
  const ways = parameters.missingIn(values).map((names) => someOf(names, 10));
  if (ways.length > 0) throw refusal(`${tool.name} needs a value for ${ways.slice(0, 5).join(', or for ')}.`);
  return values;
}

/** `Find tickets: refund, 5`. A name is stored and shown, so it has no values where one of them may be a secret. */
export function entryOf(tool: Tool, uri: string): ResourceEntry {
  const values = maskUri(uri) === uri ? [...parseLookup(uri).texts.values()].filter(Boolean).join(', ') : '';
  const title = titleOfTool(tool);
  return { uri, name: values ? `${title}: ${maskedStart(values, NAMED_VALUES_LENGTH)}` : title };
}
