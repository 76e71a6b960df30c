import { createHash } from 'node:crypto';
import { RpcError, type Script } from './wire-server';

export const HINTS = { ttlMs: 600_000, cacheScope: 'private' };
export const skillText = (name: string) => `---\nname: ${name}\ndescription: About ${name}\n---\nFollow the steps.\n`;

/** The entry of the skill at `root`, for `files` as they are now. */
export function entryOf(root: string, files: Record<string, string>) {
  const name = root.replace(/.*\//, '');
  const resources = Object.entries(files)
    .filter(([uri]) => uri.startsWith(`${root}/`))
    .map(([uri, text]) => ({
      uri,
      digest: `sha256:${createHash('sha256').update(text).digest('hex')}`,
      size: Buffer.byteLength(text),
    }));
  return { uri: `${root}/SKILL.md`, frontmatter: { name, description: `About ${name}` }, resources };
}

/** A server whose only resources are `files`, and which lists them only through `entries`. Both may change. */
export function servingSkills(
  files: Record<string, string>,
  entries: { uri: string }[],
  handlers: Script['handlers'] = {},
): Script {
  const refuse = () => Promise.reject(new RpcError(-32602, 'Not here'));
  const capabilities = { resources: {}, extensions: { 'io.modelcontextprotocol/skills': { directoryRead: true } } };
  return {
    wire: 'http',
    era: 'modern',
    handlers: {
      'server/discover': () => ({ supportedVersions: ['2026-07-28'], capabilities, ...HINTS }),
      'subscriptions/listen': refuse,
      'resources/list': () => ({ resources: [], ...HINTS }),
      'resources/templates/list': () => ({ resourceTemplates: [], ...HINTS }),
      'resources/read': ({ uri }) => (uri in files ? { contents: [{ uri, text: files[uri] }], ...HINTS } : refuse()),
      'skills/list': () => ({ skills: entries, ...HINTS }),
      'skills/get': ({ uri }) => {
        const skill = entries.find((entry) => entry.uri === uri);
        return skill ? { skill, ...HINTS } : refuse();
      },
      'resources/directory/read': ({ uri }) => {
        const below = Object.keys(files).filter((file) => file.startsWith(`${uri}/`));
        const names = new Set(below.map((file) => file.slice(uri.length + 1).split('/')[0]));
        const resources = [...names].map((name) => ({
          uri: `${uri}/${name}`,
          name,
          mimeType: `${uri}/${name}` in files ? undefined : 'inode/directory',
        }));
        return names.size > 0 ? { resources } : refuse();
      },
      ...handlers,
    },
  };
}
