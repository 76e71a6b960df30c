import fs from 'node:fs';
import path from 'node:path';
import type { Profile } from '../../../scripts/lib/profile.mjs';
import { root } from '../../../scripts/lib/project.mjs';

/** The protocol's reference server, which speaks 2025-11-25. */
export const EVERYTHING = {
  command: process.execPath,
  args: [path.join(root, 'node_modules/@modelcontextprotocol/server-everything/dist/index.js'), 'stdio'],
};

/** Writes a file of the notes server called `server`, whole, so that a reader never sees half of it. */
export function writeNote(profile: Profile, server: string, name: string, content: string | Buffer) {
  const folder = path.join(profile.root, 'servers', server);
  fs.mkdirSync(path.join(folder, 'files'), { recursive: true });
  fs.writeFileSync(path.join(folder, 'draft'), content);
  fs.renameSync(path.join(folder, 'draft'), path.join(folder, 'files', name));
}

/** The configuration entry of a notes server that serves `notes`. */
export function notesServer(profile: Profile, server: string, notes: Record<string, string | Buffer>) {
  for (const [name, content] of Object.entries(notes)) writeNote(profile, server, name, content);
  const script = path.join(import.meta.dirname, 'notes-server.mjs');
  return { command: process.execPath, args: [script, path.join(profile.root, 'servers', server)] };
}

/** What a notes server has done: `started`, and `read <uri>`. */
export function journal(profile: Profile, server: string): string[] {
  const file = path.join(profile.root, 'servers', server, 'journal');
  return fs.existsSync(file) ? fs.readFileSync(file, 'utf8').trim().split('\n') : [];
}
