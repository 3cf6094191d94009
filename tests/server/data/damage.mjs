// Bytes in the store that are not what was written.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Client } from '../../clients/typescript/sdk.mjs';
import { Bank } from '../../cluster/keeper/bank.mjs';
import { scratchFolder, throng } from '../../support/program.mjs';
import { until } from '../../support/server.mjs';
import { enrich, runOn } from './slips.mjs';

const SCRIPT = `
import hashlib, sqlite3, sys
store = sqlite3.connect(sys.argv[1], isolation_level=None)
store.create_function('flip', 2, lambda bytes, byte: bytes.replace(bytearray([byte]), bytearray([byte ^ 16])))
store.create_function('sha256', 1, lambda bytes: hashlib.sha256(bytes).digest())
store.execute(sys.argv[2])`;

function change(data, statement, file = 'world.db') {
  execFileSync('python3', ['-c', SCRIPT, join(data, file), statement]);
}

async function assertTurnedAway(t, bank) {
  const { credential } = await bank.ask('join', { name: 'ada', account: 'ada' });
  const client = new Client({ url: bank.process.url, name: 'ada', credential });
  t.after(() => client.close());
  await until('a refusal', () => client.state === 'refused');
  assert.match(client.reason, /your saved character is damaged/);
  assert.match((await bank.ask('admin/accounts/ada')).error, /the avatar of 'ada' is damaged/);
}

test('a damaged avatar is refused by name, and left to be mended', async (t) => {
  const bank = await new Bank(t).start();
  await enrich(bank, '1', 100);
  change(bank.data, 'CREATE TABLE spare AS SELECT * FROM world_avatars');
  change(bank.data, 'UPDATE world_avatars SET family = flip(family, 100)');
  await assertTurnedAway(t, bank);
  await until('a report', () => /the avatar of 'ada' is damaged/.test(bank.process.errors()));
  assert.ok((await bank.ask('admin/status')).saving.damaged_rows > 0);
  await bank.play('bob');

  // As a row that was cut before it had a checksum would be.
  change(bank.data, 'UPDATE world_avatars SET family = (SELECT substr(family, 1, length(family) - 3) FROM spare)');
  change(bank.data, 'UPDATE world_avatars SET checksum = sha256(family)');
  await assertTurnedAway(t, bank);

  change(bank.data, 'REPLACE INTO world_avatars SELECT * FROM spare');
  await bank.play('ada');
  await bank.gold('ada', 100);
});

test('a damaged event holds up no other, and sending it again mends it', async (t) => {
  const bank = await new Bank(t).start();
  await bank.give('1', 'ada', 100);
  await bank.give('2', 'ada', 5);
  change(bank.data, "UPDATE world_deliveries SET payload = flip(payload, 100) WHERE key = 'event 1'");
  await bank.play('ada');
  await bank.gold('ada', 5);
  await until('a report', () => /the event 1 is damaged/.test(bank.process.errors()));
  await bank.ask('admin/save', {});
  assert.equal((await bank.give('1', 'ada', 100)).repeated, false);
  await bank.gold('ada', 105);
});

test('a damaged save or schema stops the start', async (t) => {
  const bank = await new Bank(t).start();
  await enrich(bank, '1', 100);
  await bank.process.stop();
  for (const [statement, cause] of [
    ['UPDATE world_save_rows SET bytes = substr(bytes, 1, 40)', /the save of bank is damaged/],
    ['DELETE FROM world_save_rows WHERE chain = (SELECT chain FROM world_save_parts WHERE shard = 1)', /the save of bank is damaged/],
    ['DELETE FROM world_save_parts WHERE shard = 1', /the save of bank is damaged/],
    ['DELETE FROM world_save_parts', /the save of bank is damaged/],
    ['UPDATE worlds SET schema = flip(schema, 103)', /the saved schema of bank is damaged/],
  ]) {
    const data = scratchFolder();
    cpSync(bank.data, data, { recursive: true });
    change(data, statement);
    const { status, stderr } = throng(runOn(data, '--set', 'tick_rate=50'));
    assert.notEqual(status, 0);
    assert.match(stderr, cause);
  }
});

test("a catalog's damaged scale is not used", () => {
  const data = scratchFolder();
  cpSync('tests/formats/v2/catalog.db', join(data, 'catalog.db'));
  assert.equal(throng(['puzzle', 'export', '--data', data]).status, 0);
  change(data, 'UPDATE catalog_kinds SET scale = substr(scale, 2)', 'catalog.db');
  assert.match(throng(['puzzle', 'export', '--data', data]).stderr, /a row of catalog_kinds is damaged/);
});
