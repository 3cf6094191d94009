// A PostgreSQL server of the test's own, on a free loopback port.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { chownSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from './program.mjs';
import { freePort, start, until } from './server.mjs';

const programs = '/usr/lib/postgresql/15/bin';

/** It refuses to run as root. */
function owner(folder) {
  if (process.getuid() !== 0) return {};
  const [uid, gid] = ['-u', '-g'].map((flag) => Number(execFileSync('id', [flag, 'postgres'])));
  chownSync(folder, uid, gid);
  return { uid, gid };
}

/** Gives what `start` does, `url`, `run(sql)` and `restart()`. Call `stop()` at the end. */
export async function startPostgres() {
  const folder = scratchFolder();
  const options = { cwd: folder, ...owner(folder) };
  const data = join(folder, 'data');
  const settings = ['-D', data, '-U', 'throng', '-A', 'trust', '-N', '-E', 'UTF8', '--locale=C'];
  const made = spawnSync(join(programs, 'initdb'), settings, options);
  assert.equal(made.status, 0, `${made.error ?? made.stderr}`);
  const port = await freePort();
  const database = { url: `postgres://throng@127.0.0.1:${port}/postgres` };
  database.run = (sql) => execFileSync(join(programs, 'psql'), ['-X', '-c', sql, database.url]);
  database.restart = async () => {
    await database.stop?.();
    const places = ['-D', data, '-h', '127.0.0.1', '-p', `${port}`, '-k', folder];
    Object.assign(database, start(join(programs, 'postgres'), places, options));
    await until('PostgreSQL', () => database.errors().includes('ready to accept connections'));
    return database;
  };
  return database.restart();
}
