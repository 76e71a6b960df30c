// Inputs on which a careless expression or loop takes quadratic time. The tests hold their results, and this their growth.
import { textTypeOfName } from '../../src/content/media-type';
import { findSecrets } from '../../src/secrets/find-secrets';
import { distinctiveValues, findValues } from '../../src/secrets/known-values';
import { shortName } from '../../src/secrets/uri-text';
import { topLevel } from '../../src/servers/catalog/folders';
import { UriTemplate } from '../../src/servers/templates/uri-template';
import { RUNS_IN_FILES, RUNS_IN_TEXT, tokenLog } from '../support/long-runs';
import { measure } from './measure';

/** Code is parsed, and a text read for its structure, only where it may hold a secret. */
const GIVEN = 'password = "Wq81kLm3"\ntokens: []\n';

async function growth(_: string[], size: number) {
  const steps: Record<string, () => unknown> = {};
  for (const [path, unit] of [...RUNS_IN_TEXT.map((unit) => ['a.txt', unit]), ...RUNS_IN_FILES]) {
    const file = { paths: [path], language: textTypeOfName(path)?.language };
    steps[`scan ${JSON.stringify(unit)} in ${path}`] = () =>
      findSecrets(`${GIVEN}${unit.repeat(size / unit.length)}@\n`, file);
  }
  const log = tokenLog(size / 100);
  const uri = `x://h/${'a/'.repeat(size / 2)}f`;
  const template = Array.from({ length: size / 10 }, (_, i) => `{v${i}}`).join('/');
  steps['find the tokens of a log again'] = async () => findValues(log, distinctiveValues(log, await findSecrets(log)));
  steps['place a URI of many segments'] = () => topLevel([{ uri, name: 'f' }], { sortBy: 'server', audience: 'all' });
  steps['name a long segment'] = () => shortName(`x://h/${'a'.repeat(size)}/7`);
  steps['read a template of many variables'] = () => new UriTemplate(template);
  const measured = {};
  for (const [name, step] of Object.entries(steps)) measured[name] = await measure(async () => step());
  return measured;
}

export const growthJobs = { 'ours growth': growth };
