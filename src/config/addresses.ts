import type { ConfiguredAddress } from '../base/configured-server';
import { type Definition, mapDefinition } from './definition';
import { textOf } from './interpolation';

const ADDRESS_SETTING = /(?:url|host)$/i;

function addressIn(setting: string, value: string): ConfiguredAddress[] {
  const isNamed = ADDRESS_SETTING.test(setting);
  const whole = isNamed && /^[\w.-]+(?::\d+)?$/.test(value) ? `https://${value}` : value;
  if (!/^https?:\/\/[^$%{]+$/i.test(whole) || !URL.canParse(whole)) return isNamed ? [{ setting }] : [];
  const { origin, pathname } = new URL(whole);
  return [{ setting, url: origin + pathname }];
}

/** The web addresses in a server's environment, arguments, headers and own address. */
export function addressesIn(definition: Definition): ConfiguredAddress[] {
  const written = mapDefinition(definition, textOf);
  if (written.transport !== 'stdio') {
    return Object.entries({ ...written.headers, '': written.url }).flatMap(([name, value]) => addressIn(name, value));
  }
  const inArguments = written.args.flatMap((argument, index) => {
    const [, name, value] = /^([\w-]+)=(.*)/.exec(argument) ?? [];
    return addressIn(name ?? /^-.*/.exec(written.args[index - 1] ?? '')?.[0] ?? '', value ?? argument);
  });
  return [...Object.entries(written.env).flatMap(([name, value]) => addressIn(name, value ?? '')), ...inArguments];
}
