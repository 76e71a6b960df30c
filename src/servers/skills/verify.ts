import { isDeepStrictEqual } from 'node:util';
import { CORE_SCHEMA, load as parseYaml } from 'js-yaml';
import { sentBody, sha256 } from '../../content/digest';
import type { ContentItem } from '../../content/item';
import { oneLine } from '../../base/escape';
import { attempt } from '../../base/failure';
import type { Skill } from '../../base/skill';
import { counted } from '../../base/wording';
import { maskedStart } from '../../secrets/mask';

const FRONTMATTER = /^\ufeff?---[ \t]*\r?\n([^]*?)^---[ \t]*\r?$/my;
const FRONTMATTER_LENGTH = 65_536;

function frontmatterOf(item: ContentItem): unknown {
  FRONTMATTER.lastIndex = 0;
  const yaml = item.kind === 'text' ? FRONTMATTER.exec(item.text.slice(0, FRONTMATTER_LENGTH))?.[1] : undefined;
  // What is not YAML equals no frontmatter.
  return attempt(() => parseYaml(yaml ?? '', { schema: CORE_SCHEMA }));
}

/** Why an item is not the file that a skill's entry describes under `uri`. Undefined where it is. */
export async function mismatchWith(skill: Skill, uri: string, item: ContentItem): Promise<string | undefined> {
  const entry = `The entry of the skill "${oneLine(maskedStart(skill.name, 80))}"`;
  if (skill.files !== 'dynamic') {
    const file = skill.files.find((each) => each.uri === uri);
    if (!file) return `${entry} does not list this file.`;
    if (file.size !== undefined && file.size !== item.size) {
      return `${entry} gives this file ${counted(file.size, 'byte')}, but ${counted(item.size, 'byte')} arrived.`;
    }
    if (file.digest?.toLowerCase() !== `sha256:${await sha256(sentBody(item))}`) {
      return `${entry} has another digest for this file.`;
    }
  }
  if (uri !== skill.uri || isDeepStrictEqual(frontmatterOf(item), skill.frontmatter)) return undefined;
  return `${entry} has other frontmatter than this file.`;
}
