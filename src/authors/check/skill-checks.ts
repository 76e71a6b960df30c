import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../../base/fields';
import { rootOf, type Skill, type SkillFile } from '../../base/skill';
import { counted, formatBytes } from '../../base/wording';
import { checkList } from './entry-checks';
import type { Examination } from './examination';
import type { ProblemSite, Problems } from './problems';
import { checkShape, SHAPES } from './shapes';

const MOST_FILES = 512;
const MOST_BYTES = 16 * 2 ** 20;
/** How many skills are also asked for one by one. */
const FETCHED_SKILLS = 20;

function checkManifest(problems: Problems, place: ProblemSite, uri: string, written: readonly unknown[]): SkillFile[] {
  const fault = (message: string): void => problems.add('skill-manifest', place, message);
  const files = new Map<string, SkillFile>();
  const named = new Set<unknown>();
  for (const [index, value] of written.slice(0, 10 * MOST_FILES).entries()) {
    const filePlace = { ...place, position: `file ${index + 1}` };
    const file = checkShape(problems, filePlace, SHAPES.skillFile, value, 'skill-manifest');
    if (isRecord(value)) named.add(value.uri);
    if (!file) continue;
    if (files.has(file.uri)) fault(`It lists ${problems.quote(file.uri)} twice.`);
    else if (file.uri.startsWith(`${rootOf({ uri })}/`) && !file.uri.includes('/../')) files.set(file.uri, file);
    else fault(`It lists ${problems.quote(file.uri)}, which is outside its directory.`);
  }
  if (!named.has(uri)) fault('"resources" does not list its own SKILL.md.');
  const bytes = [...files.values()].reduce((sum, { size = 0 }) => sum + size, 0);
  if (written.length > MOST_FILES || bytes > MOST_BYTES) {
    problems.add('skill-too-large', place, `It has ${counted(written.length, 'file')} and ${formatBytes(bytes)}.`);
  }
  return [...files.values()];
}

/** Gives the skill with its sound files, as far as it can be made out. */
function checkEntry(problems: Problems, position: number, value: unknown): Skill | undefined {
  const method = 'skills/list';
  const { uri, frontmatter, resources } = isRecord(value) ? value : ({} as Record<string, unknown>);
  const place = typeof uri === 'string' ? { method, uri } : { method, position: `entry ${position}` };
  checkShape(problems, place, SHAPES.skill, value, 'skill-manifest');
  if (typeof uri !== 'string' || !uri.endsWith('/SKILL.md') || !isRecord(frontmatter)) return undefined;
  const folder = rootOf({ uri }).replace(/^.*\//s, '');
  const name = typeof frontmatter.name === 'string' ? frontmatter.name : folder;
  if (folder !== name && folder !== encodeURIComponent(name.toWellFormed())) {
    const came = `Its name is ${problems.quote(name)}, but its directory is ${problems.quote(folder)}.`;
    problems.add('skill-manifest', place, came);
  }
  const files = Array.isArray(resources) ? checkManifest(problems, place, uri, resources) : 'dynamic';
  return { uri, name, description: undefined, frontmatter, files };
}

async function checkMethods(exam: Examination, skill: Skill, listed: unknown): Promise<void> {
  const { problems } = exam;
  const place = { method: 'skills/get', uri: skill.uri };
  const answer = await exam.ask(place, { uri: skill.uri });
  if (answer.type !== 'result') exam.report('skill-method', place, answer);
  else if (!isDeepStrictEqual(essenceOf(answer.result.skill), essenceOf(listed))) {
    problems.add('skill-method', place, '"skill" is not the entry that skills/list has.');
  }
  if (!exam.connection.info.skills?.directoryRead) return;
  const root = { method: 'resources/directory/read', uri: rootOf(skill) };
  const { entries, refusal } = await checkList(exam, root, 'resources');
  if (refusal) exam.report('skill-method', root, refusal);
  else if (!entries.has(skill.uri)) problems.add('skill-method', root, 'The directory lacks its SKILL.md.');
}

/** The order of a manifest means nothing. */
function essenceOf(entry: unknown): unknown {
  const { uri, frontmatter, resources } = isRecord(entry) ? entry : ({} as Record<string, unknown>);
  const keyOf = (file: unknown): string => (isRecord(file) ? [file.uri, file.digest, file.size].join(' ') : '');
  return [uri, frontmatter, Array.isArray(resources) ? resources.map(keyOf).sort() : resources];
}

/** Checks the manifests and the methods of the skills extension, and gives the skills. It reads no file. */
export async function checkSkills(exam: Examination): Promise<Skill[]> {
  const { problems } = exam;
  const place = { method: 'skills/list' };
  const listed = new Map<string, { skill: Skill; entry: unknown }>();
  const refusal = await exam.walk(place, 'skills', (entry, position) => {
    const skill = checkEntry(problems, position, entry);
    if (!skill) return;
    if (listed.has(skill.uri))
      problems.add('duplicate-uri', { ...place, uri: skill.uri }, 'The skill is listed twice.');
    else listed.set(skill.uri, { skill, entry });
  });
  if (refusal) exam.report('skill-method', place, refusal);
  for (const { skill, entry } of [...listed.values()].slice(0, FETCHED_SKILLS)) await checkMethods(exam, skill, entry);
  const askForMissing = (method: string, uri: string): Promise<void> =>
    exam.expectRefusal('skill-method', { method }, { uri }, `Asked for "${uri}", which is not there`);
  await askForMissing('skills/get', 'skill://no-such-skill/SKILL.md');
  if (exam.connection.info.skills?.directoryRead)
    await askForMissing('resources/directory/read', 'skill://no-such-skill');
  return [...listed.values()].map(({ skill }) => skill);
}
