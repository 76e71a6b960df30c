import * as z from 'zod';
import { rootOf, type Skill, SKILL_FILE } from '../../base/skill';
import { lastSegment } from '../../secrets/uri-text';
import { hint, jsonObject, label, sifted } from './schemas';

const file = z.object({ uri: z.string(), digest: hint(z.string()), size: hint(z.int()) });
const entry = z.object({
  uri: z.string().endsWith(`/${SKILL_FILE}`),
  frontmatter: jsonObject.catch({}),
  // Without a manifest, no file of it passes.
  resources: z.union([z.literal('dynamic'), sifted(file)]).catch([]),
});

export function parseSkill(value: unknown): Skill | undefined {
  const parsed = entry.safeParse(value).data;
  if (!parsed) return undefined;
  const { uri, frontmatter, resources } = parsed;
  const root = rootOf(parsed);
  return {
    uri,
    name: label.parse(frontmatter.name) ?? lastSegment(root),
    description: label.parse(frontmatter.description),
    frontmatter,
    // A manifest cannot claim the server's other resources.
    files:
      resources === 'dynamic'
        ? resources
        : resources.flatMap(({ uri, digest, size }) => (uri.startsWith(`${root}/`) ? { uri, digest, size } : [])),
  };
}
