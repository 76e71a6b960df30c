import { mapInSlices } from '../../base/slices';
import type { Listing } from '../catalog/listing';
import type { ResourceEntry } from '../../base/resource';
import { type Skill, SKILL_FILE } from '../../base/skill';
import { lastSegment } from '../../secrets/uri-text';

/** No skill lies further above one of its files. */
const MOST_LEVELS = 32;

/** The URIs of the skills that could hold a resource, the nearest first. Skills can nest. */
export function possibleSkills(uri: string): string[] {
  const found: string[] = [];
  let end = uri.lastIndexOf('/');
  while (end > 0 && !':/'.includes(uri.charAt(end - 1)) && found.length < MOST_LEVELS) {
    found.push(`${uri.slice(0, end)}/${SKILL_FILE}`);
    end = uri.lastIndexOf('/', end - 1);
  }
  return found;
}

/** The resources that do not show under a skill. */
export async function outsideSkills(
  entries: readonly ResourceEntry[],
  skills: Listing<Skill>,
): Promise<readonly ResourceEntry[]> {
  if (skills.entries.length === 0) return entries;
  const inside = new Set((await mapInSlices(skills.entries, entriesOfSkill)).flat().map(({ uri }) => uri));
  return entries.filter(({ uri }) => !inside.has(uri));
}

/** The files that a skill's entry names, as resources, with `SKILL.md` first. */
export function entriesOfSkill({ uri, description, files }: Skill): ResourceEntry[] {
  const others = new Set(files === 'dynamic' ? [] : files.map((file) => file.uri));
  others.delete(uri);
  return [
    { uri, name: SKILL_FILE, description, mimeType: 'text/markdown' },
    ...[...others].sort().map((other) => ({ uri: other, name: lastSegment(other) })),
  ];
}
