export const SKILL_FILE = 'SKILL.md';
export const DIRECTORY_TYPE = 'inode/directory';

export interface SkillFile {
  readonly uri: string;
  /** `sha256:` and the hash in hex. */
  readonly digest: string | undefined;
  readonly size: number | undefined;
}

/** An entry of `skills/list`. */
export interface Skill {
  /** Of its `SKILL.md`. */
  readonly uri: string;
  readonly name: string;
  readonly description: string | undefined;
  readonly frontmatter: Readonly<Record<string, unknown>>;
  /** Its manifest. A `dynamic` skill is made on demand, and has none. */
  readonly files: readonly SkillFile[] | 'dynamic';
}

/** The skill's directory, without a slash at its end. */
export function rootOf({ uri }: Pick<Skill, 'uri'>): string {
  return uri.slice(0, uri.lastIndexOf('/'));
}
