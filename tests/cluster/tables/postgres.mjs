import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { startPostgres } from '../../support/postgres.mjs';
import { program } from '../../support/program.mjs';

test("the tables' suite passes on PostgreSQL", async () => {
  const database = await startPostgres();
  const suite = spawnSync(join(dirname(program), 'tests/cluster/tables/test_table_store'), [database.url]);
  await database.stop();
  assert.equal(suite.status, 0, `${suite.stdout}${suite.stderr}`);
});
