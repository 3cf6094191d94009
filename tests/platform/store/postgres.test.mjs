import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { startPostgres } from '../../support/postgres.mjs';
import { program } from '../../support/program.mjs';

test("the store's suite passes on PostgreSQL, whatever its default isolation", async () => {
  const database = await startPostgres();
  database.run("ALTER DATABASE postgres SET default_transaction_isolation = 'serializable'");
  database.run("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0");
  database.run('CREATE DATABASE frozen');
  database.run('ALTER DATABASE frozen SET default_transaction_read_only = on');
  const suite = spawnSync(join(dirname(program), 'tests/platform/store/test_store'), [database.url]);
  await database.stop();
  assert.equal(suite.status, 0, `${suite.stdout}${suite.stderr}`);
});
