// `throng admin backup` and `restore`, on both engines.
import assert from 'node:assert/strict';
import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { Bank } from '../../cluster/keeper/bank.mjs';
import { startPostgres } from '../../support/postgres.mjs';
import { program, scratchFolder, throngJson } from '../../support/program.mjs';
import { start } from '../../support/server.mjs';
import { assertRefused, contents, enrich } from './slips.mjs';

const database = await startPostgres();
after(() => database.stop());

for (const [engine, store] of [['SQLite', []], ['PostgreSQL', ['--store', database.url]]]) {
  test(`a backup of a busy world on ${engine} holds one moment of it`, async (t) => {
    const bank = await new Bank(t, [...store, '--set', 'statues=20000', '--set', 'save_seconds=0.1']).start();
    const [file, place] = [join(scratchFolder(), 'nightly'), ['--data', bank.data, ...store]];
    await bank.play('ada');
    let given = 0;
    const give = async () => assert.equal((await bank.give(`${++given}`, 'ada', 1)).status, 200);
    while (given < 50) await give();
    let least;
    for (let round = 0; round < 2; round++) {
      least = given;
      const backup = start(program, ['admin', 'backup', file, ...place]);
      while (backup.child.exitCode === null) await give();
      assert.equal(await backup.ended, 0, backup.errors());
    }
    assert.equal(statSync(file).mode & 0o777, 0o600);
    await give();
    await assertRefused(['admin', 'restore', file, ...place], /is in use; first stop/);
    assert.equal(await bank.process.stop(), 0);

    const { replaced_is_kept_in: replaced } = throngJson(['admin', 'restore', file, ...place]);
    await (await bank.start()).play('ada');
    let kept = 0;
    for (let id = 1; id <= given; id++) kept += (await bank.give(`${id}`, 'ada', 1)).repeated;
    assert.ok(kept >= least && kept < given, `${least} <= ${kept} < ${given}`);
    await enrich(bank, 'last', 1000, given + 1000);
    assert.equal(await bank.process.stop(), 0);

    throngJson(['admin', 'restore', replaced, ...place]);
    await (await bank.start()).play('ada');
    await bank.gold('ada', given);
  });
}

test('a backup brings back a lost machine, and slips with one change nothing', async (t) => {
  const bank = await new Bank(t).start();
  const [folder, nowhere] = [scratchFolder(), join(scratchFolder(), 'nowhere')];
  const file = join(folder, 'backup');
  throngJson(['puzzle', 'import', 'tests/formats/v1/pack.csv', '--data', bank.data]);
  await enrich(bank, '1', 100);
  const { credential } = await bank.ask('join', { name: 'ada', account: 'ada' });
  await bank.process.stop();
  throngJson(['admin', 'backup', file, '--data', bank.data]);

  const before = contents(bank.data);
  writeFileSync(join(folder, 'cut'), readFileSync(file).subarray(0, 30000));
  await assertRefused(['admin', 'backup', file, '--data', nowhere], /has no keys\.json/);
  await assertRefused(['admin', 'backup', join(bank.data, 'world.db'), '--data', bank.data], /exists, and is no backup/);
  for (const bad of [join(folder, 'cut'), join(bank.data, 'keys.json')])
    await assertRefused(['admin', 'restore', bad, '--data', bank.data], /is no backup, or is damaged/);
  assert.deepEqual([contents(bank.data), contents(nowhere)], [before, []]);

  rmSync(bank.data, { recursive: true });
  throngJson(['admin', 'restore', file, '--data', bank.data]);
  await (await bank.start()).gold('ada', 100);
  assert.equal((await bank.ask('join', { name: 'ada', credential })).account, 'ada');
  assert.equal(throngJson(['puzzle', 'import', 'tests/formats/v1/pack.csv', '--data', bank.data]).added, 0);
});
