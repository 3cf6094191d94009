// A PostgreSQL server of the test's own, on a free loopback port.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { chownSync } from 'node:fs';
import { dirname, join } from 'node:path';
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

/** Runs one of its programs, which makes a new data folder. */
function makeData(command, args) {
  const folder = scratchFolder();
  const data = join(folder, 'data');
  const made = spawnSync(join(programs, command), ['-D', data, '-N', ...args], { cwd: folder, ...owner(folder) });
  assert.equal(made.status, 0, `${made.error ?? made.stderr}`);
  return data;
}

/**
 * Gives what `start` does, and `url`; `run(sql, name)`, which returns the result as text; `copy(...flags)`, which
 * returns a data folder as it now is; and `restart(data)`. Call `stop()` at the end.
 */
export async function startPostgres({ data } = {}) {
  data ??= makeData('initdb', ['-U', 'throng', '-A', 'trust', '-E', 'UTF8', '--locale=C']);
  const port = await freePort();
  const server = `postgres://throng@127.0.0.1:${port}`;
  const database = { url: `${server}/postgres` };
  database.run = (sql, name = 'postgres') =>
    execFileSync(join(programs, 'psql'), ['-XAt', '-c', sql, `${server}/${name}`], { encoding: 'utf8' }).trim();
  database.copy = (...flags) => makeData('pg_basebackup', ['-d', database.url, '--checkpoint=fast', ...flags]);
  database.restart = async (other = data) => {
    await database.stop?.();
    data = other;
    const folder = dirname(data);
    const places = ['-D', data, '-h', '127.0.0.1', '-p', `${port}`, '-k', folder];
    Object.assign(database, start(join(programs, 'postgres'), places, { cwd: folder, ...owner(folder) }));
    await until('PostgreSQL', () => /ready to accept (read-only )?connections/.test(database.errors()));
    return database;
  };
  return database.restart();
}
