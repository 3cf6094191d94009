// A world's log and its store must belong together, at the start and while it runs.
import assert from 'node:assert/strict';
import { copyFileSync, cpSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { Bank } from '../../cluster/keeper/bank.mjs';
import { startPostgres } from '../../support/postgres.mjs';
import { program, scratchFolder, throngJson } from '../../support/program.mjs';
import { startRedis, until } from '../../support/server.mjs';
import { Cluster } from '../processes/cluster.mjs';
import { assertRefused, contents, enrich, runOn } from './slips.mjs';

async function withRedis(t) {
  const redis = await startRedis();
  t.after(() => redis.stop('SIGKILL'));
  return [redis, ['--log', redis.url]];
}

async function withPostgres(t) {
  const database = await startPostgres();
  t.after(() => database.stop());
  return [database, ['--store', database.url]];
}

function folderWithKeys(bank) {
  const data = scratchFolder();
  copyFileSync(join(bank.data, 'keys.json'), join(data, 'keys.json'));
  return data;
}

test("another store or another name is kept from a log's world", async (t) => {
  const [, log] = await withRedis(t);
  const bank = await new Bank(t, log).start();
  await enrich(bank, '1', 100);
  const standby = ['director', 'bank', ...log, '--http', '127.0.0.1:0', '--data', folderWithKeys(bank)];
  await assertRefused(standby, /not this store's; check --data and --store/);
  const [file, copy] = [join(scratchFolder(), 'backup'), scratchFolder()];
  throngJson(['admin', 'backup', file, '--data', bank.data]);
  throngJson(['admin', 'restore', file, '--data', copy]);
  await assertRefused([...standby.slice(0, -1), copy], /does not use this store, which must be a copy/);
  await assertRefused(runOn(bank.data, ...log), /already running/);
  assert.equal(await bank.process.stop(), 0);

  const empty = scratchFolder();
  await assertRefused(runOn(empty, ...log), /not this store's/);
  const renamed = ['--set', 'name=vault', '--set', `module=${join(dirname(program), 'worlds/bank/bank.so')}`];
  await assertRefused(runOn(empty, ...log, ...renamed), /holds the world 'bank', not 'vault'/);
  assert.deepEqual(contents(empty), []);
  await (await bank.start()).play('ada');
  await bank.gold('ada', 100);
});

test('a restored store is not mixed with a newer log', async (t) => {
  const [, log] = await withRedis(t);
  const bank = await new Bank(t, log).start();
  const file = join(scratchFolder(), 'backup');
  await enrich(bank, '1', 100);
  throngJson(['admin', 'backup', file, '--data', bank.data]);
  await enrich(bank, '2', 5, 105);
  await bank.process.stop();
  const { replaced_is_kept_in: newer } = throngJson(['admin', 'restore', file, '--data', bank.data]);
  await assertRefused(runOn(bank.data, ...log), /has gone back.*--from-save/);

  const older = scratchFolder();
  cpSync(bank.data, older, { recursive: true });
  throngJson(['admin', 'restore', newer, '--data', bank.data]);
  await (await bank.start()).gold('ada', 105);
  await bank.process.stop();
  bank.data = older;
  await (await bank.start('--from-save')).gold('ada', 100);
  await enrich(bank, '2', 5, 105);
});

test("a second run is kept from a live world's PostgreSQL", async (t) => {
  const [database, store] = await withPostgres(t);
  const [, log] = await withRedis(t);
  const bank = await new Bank(t, [...store, '--set', 'save_seconds=3600']).start();
  await enrich(bank, '1', 100);
  await database.restart();
  await until('its lock', () => database.run("SELECT count(*) > 1 FROM pg_locks WHERE locktype = 'advisory'") === 't');
  const director = ['director', 'bank', ...log, '--http', '127.0.0.1:0', '--data', folderWithKeys(bank)];
  await assertRefused(runOn(scratchFolder(), ...store), /already running on this store/);
  await assertRefused([...director, ...store], /already running on this store/);
  const other = scratchFolder();
  copyFileSync('tests/formats/v1/keys.json', join(other, 'keys.json'));
  await assertRefused(['admin', 'backup', join(other, 'backup'), '--data', other, ...store], /no world in this database/);
  await enrich(bank, '2', 5, 105);
  assert.equal(await bank.process.stop(), 0);
  await assertRefused(runOn(bank.data), /this store does not hold it; check --store/);
});

test('a standby outlasts a restart of PostgreSQL', async (t) => {
  const [database, store] = await withPostgres(t);
  const cluster = await Cluster.start(t, { nodes: 1, world: ['ledger', ...store] });
  const standby = await cluster.addDirector();
  await until('it to stand by', async () => /takes it over/.test(standby.errors()) && cluster.status(standby));
  await database.restart();
  // It would look for the active director in the store twice, within about four seconds.
  assert.equal(await Promise.race([standby.ended, sleep(5000, 'alive')]), 'alive', standby.errors());
});

test('a failover that loses the last commits stops the world, and its store stays whole', async (t) => {
  const [database, store] = await withPostgres(t);
  const bank = await new Bank(t, store).start();
  await enrich(bank, '1', 100);
  const replica = database.copy();
  await enrich(bank, '2', 5, 105);
  await database.restart(replica);
  assert.equal(await bank.process.ended, 2);
  assert.match(bank.process.errors(), /has gone back.*--from-save/);
  await assertRefused(runOn(bank.data, ...store), /has gone back/);
  await (await bank.start('--from-save')).gold('ada', 100);
});

test('a server that turns read-only is left for the one that can be written', async (t) => {
  const [database] = await withPostgres(t);
  const replica = await startPostgres({ data: database.copy('--write-recovery-conf') });
  t.after(() => replica.stop());
  const url = `postgres://throng@${new URL(database.url).host},${new URL(replica.url).host}/postgres`;
  const bank = await new Bank(t, ['--store', url]).start();
  await enrich(bank, '1', 100);
  database.run('ALTER SYSTEM SET default_transaction_read_only = on');
  database.run('SELECT pg_reload_conf()');
  await until('a failure', () => bank.process.errors().includes('cannot save'));
  const commits = 'SELECT commits FROM worlds';
  await until('the replica to catch up', () => replica.run(commits) === database.run(commits));
  replica.run('SELECT pg_promote()');
  await until('saving to go on', () => bank.process.errors().includes('saving works again'));
  await enrich(bank, '2', 5, 105);
  assert.ok(Number(replica.run(commits)) > Number(database.run(commits)));
});

test('a stop that cannot save fails', async (t) => {
  const [redis, log] = await withRedis(t);
  const bank = await new Bank(t, log).start();
  await redis.stop('SIGKILL');
  assert.equal(await bank.process.stop(), 1);
  assert.match(bank.process.errors(), /stopped without saving: the log is not answering/);
});
