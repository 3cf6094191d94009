// The world comes back from its store.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { throng } from '../../support/program.mjs';
import { until } from '../../support/server.mjs';
import { Bank } from './bank.mjs';

async function count(bank, type) {
  return (await bank.ask(`admin/entities?type=${type}&limit=1000`)).entities.length;
}

test('a clean stop saves everything, and the start runs once', async (t) => {
  const bank = new Bank(t, ['--set', 'save_seconds=3600', '--set', 'statues=30']);
  const client = await (await bank.start('--shards', '3')).play('al');
  await bank.give('1', 'al', 5);
  await bank.gold('al', 5);
  const { tick } = await bank.ask('admin/save', {});
  await bank.ask('admin/events', { id: '2', name: 'teller', type: 'gift', fields: { gold: 2 } });
  client.send('order', { word: 'withdraw' });
  await bank.gold('al', 2);
  assert.equal(await bank.process.stop(), 0);

  await bank.start('--shards', '2');
  assert.match(bank.process.errors(), /bank goes on from its last save/);
  assert.equal((await bank.play('al')).avatar, client.avatar);
  await bank.gold('al', 2);
  assert.ok((await bank.ask('admin/save', {})).tick > tick);
  assert.deepEqual([await count(bank, 'statue'), await count(bank, 'teller')], [30, 1]);
  assert.ok((await bank.play('new')).avatar >> 36n > client.avatar >> 36n, 'ids are not reused');

  const second = throng(['run', 'bank', '--data', bank.data, '--http', '127.0.0.1:0']);
  assert.equal(second.status, 2);
  assert.match(second.stderr, /bank is already running on /);
});

test('a full disk is reported, and damages nothing', async (t) => {
  const bank = await new Bank(t, ['--set', 'statues=300']).start();
  await bank.play('al');
  await bank.give('1', 'al', 5);
  await bank.gold('al', 5);
  await bank.ask('admin/save', {});
  const limit = (bytes) =>
    execFileSync('prlimit', ['--pid', `${bank.process.child.pid}`, `--fsize=${bytes}:`]);
  limit(1);
  assert.equal((await bank.give('2', 'al', 100)).status, 503);
  assert.match((await bank.ask('admin/save', {})).error, /world\.db: /);
  assert.match((await bank.ask('admin/status')).saving.problem, /world\.db: /);
  await until('a report', () => bank.process.errors().includes('cannot save'));
  limit('unlimited');
  await until('saving to go on', () => bank.process.errors().includes('saving works again'));
  limit(1);
  assert.equal(await bank.process.stop(), 1);
  assert.match(bank.process.errors(), /stopped without saving/);

  await (await bank.start()).gold('al', 5);
  await until('every statue', async () => (await count(bank, 'statue')) === 300);
});
