// A world on one machine, whose data folder an operator has slipped with.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync, cpSync, readdirSync, renameSync, rmSync, statSync, truncateSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { Bank } from '../../cluster/keeper/bank.mjs';
import { program, scratchFolder, throng } from '../../support/program.mjs';
import { until } from '../../support/server.mjs';
import { assertRefused, contents, enrich, runOn } from './slips.mjs';

test('slips are refused with their cure, and change nothing', async (t) => {
  const bank = await new Bank(t).start();
  await enrich(bank, '1', 100);
  assert.equal(await bank.process.stop(), 0);
  const older = join(scratchFolder(), 'world.db');
  copyFileSync(join(bank.data, 'world.db'), older);
  await enrich(await bank.start(), '2', 5, 105);
  const { credential } = await bank.ask('join', { name: 'ada', account: 'ada' });
  for (const name of readdirSync(bank.data)) assert.equal(statSync(join(bank.data, name)).mode & 0o077, 0, name);
  assert.equal(await bank.process.stop(), 0);

  const other = scratchFolder();
  assert.equal(throng(runOn(other)).status, 0);
  const renamed = ['--set', 'name=vault', '--set', `module=${join(dirname(program), 'worlds/bank/bank.so')}`];
  const slips = [
    [(data) => rmSync(join(data, 'keys.json')), /keys\.json is missing.*--new-keys/],
    [(data) => copyFileSync(join(other, 'keys.json'), join(data, 'keys.json')), /keys\.json is not what this world/],
    [(data) => truncateSync(join(data, 'world.db')), /world\.db is empty.*admin restore/],
    [(data) => rmSync(join(data, 'world.db')), /this store does not hold it.*delete world\.db\*/],
    [(data) => copyFileSync(join(other, 'world.db'), join(data, 'world.db')), /holds another bank/],
    [(data) => copyFileSync(older, join(data, 'world.db')), /has gone back.*--from-save/],
    [() => {}, /saved as 'bank', and is now named 'vault'; put 'name: bank'/, renamed],
  ];
  const copyWith = (slip) => {
    const data = scratchFolder();
    cpSync(bank.data, data, { recursive: true });
    slip(data);
    return data;
  };
  for (const [slip, cause, flags = []] of slips) {
    const data = copyWith(slip);
    const before = contents(data);
    await assertRefused(runOn(data, ...flags), cause);
    assert.deepEqual(contents(data), before, `${cause}`);
  }

  const cured = new Bank(t);
  cured.data = copyWith(slips[5][0]);
  await (await cured.start('--from-save')).gold('ada', 100);
  await cured.process.stop();
  cured.data = copyWith(slips[0][0]);
  await (await cured.start('--new-keys')).gold('ada', 105);
  assert.equal((await cured.ask('join', { name: 'ada', credential })).status, 401);
  await cured.process.stop();
  assert.equal(throng(runOn(cured.data)).status, 0);
});

test('deleting world.db* begins afresh, and another game may share the folder', async (t) => {
  const bank = await new Bank(t).start();
  await enrich(bank, '1', 100);
  await bank.process.stop();
  assert.equal(throng(runOn(bank.data).map((word) => word.replace(/^bank$/, 'market'))).status, 0);
  for (const name of readdirSync(bank.data)) if (name.startsWith('world.db')) rmSync(join(bank.data, name));
  assert.equal((await (await bank.start()).account('ada')).avatar, null);
});

test('a data folder that is deleted under a running world is written again', async (t) => {
  const bank = await new Bank(t).start();
  await enrich(bank, '1', 100);
  const { key } = bank;
  renameSync(bank.data, join(scratchFolder(), 'bin'));
  await until('a report', () => ['world.db', 'keys.json'].every((name) => bank.process.errors().includes(`${name} was deleted`)));
  await assertRefused(runOn(bank.data), /already running/);
  await enrich(bank, '2', 5, 105);
  const bin = join(scratchFolder(), 'bin');
  renameSync(bank.data, bin); // First, or the world could refill it while it is being emptied.
  rmSync(bin, { recursive: true });
  assert.equal(await bank.process.stop(), 0);
  await (await bank.start()).gold('ada', 105);
  assert.equal(bank.key, key);
});

test('a store that is swapped for an older one under a running world is not saved over', async (t) => {
  const bank = await new Bank(t).start();
  await enrich(bank, '1', 100);
  await bank.process.stop();
  copyFileSync(join(bank.data, 'world.db'), join(bank.data, 'older'));
  await enrich(await bank.start(), '2', 5, 105);
  renameSync(join(bank.data, 'older'), join(bank.data, 'world.db'));
  assert.equal(await bank.process.ended, 2);
  assert.match(bank.process.errors(), /has gone back/);
  await (await bank.start('--from-save')).gold('ada', 100);
});

test("a refusal does not migrate an earlier release's store", async () => {
  const data = scratchFolder();
  const asBank = "UPDATE worlds SET name = 'bank'";
  const script = 'import sqlite3, sys; sqlite3.connect(sys.argv[1], isolation_level=None).execute(sys.argv[2])';
  copyFileSync('tests/formats/v1/hamlet.db', join(data, 'world.db'));
  execFileSync('python3', ['-c', script, join(data, 'world.db'), asBank]);
  const before = contents(data);
  await assertRefused(runOn(data), /keys\.json is missing/);
  assert.deepEqual(contents(data).filter((file) => !file.startsWith('world.db-lock')), before);
});
