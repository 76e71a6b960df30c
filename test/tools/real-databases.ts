// Real databases, which listen on loopback only while their test runs.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { findProgram } from '../../scripts/lib/processes.mjs';
import { ensureRealServers } from '../../scripts/lib/real-servers.mjs';
import { folderWith, open, program } from './support';

export const CAN_RUN = process.platform !== 'win32' && findProgram('micromamba') !== undefined;
export const real = { programs: '', packages: '' };
export const install = async () => void Object.assign(real, await ensureRealServers());
export const load = (name: string) => createRequire(join(real.packages, 'index.js'))(name);
export const bin = (name: string) => join(real.programs, name);

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export async function daemon([command, ...args]: string[], ready: RegExp, stop: NodeJS.Signals = 'SIGINT') {
  const child = spawn(command, args, { stdio: ['ignore', 'pipe', 'pipe'], env: { LC_ALL: 'C' } });
  const ended = once(child, 'exit');
  onTestFinished(async () => void (child.kill(stop), await ended));
  const output: string[] = [];
  await new Promise((resolve, reject) => {
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on('line', (line) => (ready.test(line) ? resolve(line) : output.push(line)));
    }
    ended.then(() => reject(new Error(output.join('\n'))), reject);
  });
}

export function sqlite(file: string, sql: string) {
  const script = `new (require('node:sqlite').DatabaseSync)(process.argv[1]).exec(require('fs').readFileSync(0, 'utf8'))`;
  execFileSync(bin('node'), ['--no-warnings', '-e', script, file], { input: `begin; ${sql}\n; commit` });
  return `sqlite://${file}`;
}

/** Each source is `[dsn, whether SQL is read-only]`. */
export function dbhub(sources: Record<string, [string, boolean]>) {
  const config = join(folderWith(), 'dbhub.toml');
  const blocks = Object.entries(sources).map(
    ([id, [dsn, readonly]]) =>
      `[[sources]]\nid = "${id}"\ndsn = "${dsn}"\n[[tools]]\nname = "search_objects"\nsource = "${id}"\n` +
      `[[tools]]\nname = "execute_sql"\nsource = "${id}"\nreadonly = ${readonly}\nmax_rows = 2\n`,
  );
  writeFileSync(config, blocks.join(''));
  const args = [join(real.packages, '@bytebase/dbhub/dist/index.js'), '--transport', 'stdio', '--config', config];
  return open(program(bin('node'), args));
}

/** Gives the address of a database in it. */
export async function postgres() {
  const [data, port] = [join(folderWith(), 'data'), await freePort()];
  // PostgreSQL refuses to run as root.
  const asUser = process.getuid?.() === 0 ? [findProgram('unshare'), '--user'] : [];
  const [command, ...args] = [...asUser, bin('initdb'), '-D', data, '-U', 'shop', '-A', 'trust', '--no-sync'];
  execFileSync(command, args, { env: { LC_ALL: 'C' } });
  // A log of errors could fill its pipe while a test waits for psql.
  const flags = ['-D', data, '-h', '127.0.0.1', '-p', `${port}`, '-k', '', '-F', '--log_min_messages=log'];
  await daemon([...asUser, bin('postgres'), ...flags], /ready to accept/);
  return (database = 'postgres') => `postgres://shop:hunter2@127.0.0.1:${port}/${database}`;
}

export function psql(dsn: string, input: string) {
  return execFileSync(bin('psql'), [dsn, '-q', '-v', 'ON_ERROR_STOP=1'], { input, stdio: 'pipe' });
}

export async function mysql() {
  const [data, port] = [join(folderWith(), 'data'), await freePort()];
  const flags = [
    '--no-defaults',
    `--datadir=${data}`,
    '--user=root',
    '--skip-log-bin',
    '--innodb-flush-method=nosync',
    '--performance-schema=off',
  ];
  execFileSync(bin('mysqld'), [...flags, '--initialize-insecure'], { stdio: 'pipe' });
  const listening = ['--bind-address=127.0.0.1', `--port=${port}`, `--socket=${data}/socket`, '--mysqlx=off'];
  await daemon([bin('mysqld'), ...flags, ...listening], /ready for connections/, 'SIGKILL');
  const client = await load('mysql2/promise').createConnection({
    host: '127.0.0.1',
    port,
    user: 'root',
    multipleStatements: true,
  });
  onTestFinished(() => client.destroy());
  return {
    dsn: (database: string, user = 'root') => `mysql://${user}@127.0.0.1:${port}/${database}`,
    query: async (sql: string) => (await client.query(sql))[0],
  };
}
