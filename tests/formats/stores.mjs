// The samples of a world's store on PostgreSQL, and carried between engines by a backup.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { after, test } from 'node:test';
import { startPostgres } from '../support/postgres.mjs';
import { program, scratchFolder, throngJson } from '../support/program.mjs';

const server = await startPostgres();
after(() => server.stop());
let databases = 0;

function newDatabase(sql) {
  const name = `sample${++databases}`;
  server.run(`CREATE DATABASE ${name}`);
  if (sql) server.run(sql, name);
  return server.url.replace(/postgres$/, name);
}

function assertOpensWhole(place) {
  const { status, stdout, stderr } = spawnSync(join(dirname(program), 'tests/formats/test_stores'), [place]);
  assert.equal(status, 0, `${stdout}${stderr}`);
}

for (const version of ['v1', 'v2']) {
  const dump = readFileSync(`tests/formats/${version}/hamlet.sql`, 'utf8');

  test(`${version} opens on PostgreSQL, and on SQLite from a backup, which leaves it as it was`, () => {
    const [from, to, url] = [scratchFolder(), scratchFolder(), newDatabase(dump)];
    writeFileSync(join(from, 'keys.json'), JSON.stringify({ version: 1, admin_key: 'k', signing_key: '00'.repeat(32) }));
    throngJson(['admin', 'backup', join(from, 'backup'), '--data', from, '--store', url]);
    assert.equal(`v${server.run('SELECT version FROM throng_versions', `sample${databases}`)}`, version);
    throngJson(['admin', 'restore', join(from, 'backup'), '--data', to]);
    assertOpensWhole(to);
    assertOpensWhole(url);
  });

  test(`a copy of world.db of ${version} restores to PostgreSQL`, () => {
    const [data, url] = [scratchFolder(), newDatabase()];
    copyFileSync(`tests/formats/${version}/hamlet.db`, join(data, 'copy'));
    throngJson(['admin', 'restore', join(data, 'copy'), '--data', data, '--store', url]);
    assert.equal(server.run("SELECT nextval('world_deliveries_number_seq')", `sample${databases}`), '4');
    assertOpensWhole(url);
  });
}
