// Saving from real processes on Redis, to PostgreSQL.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startPostgres } from '../../support/postgres.mjs';
import { throng } from '../../support/program.mjs';
import { startRedis, until } from '../../support/server.mjs';
import { Bank } from './bank.mjs';

const accounts = ['a', 'b', 'c', 'd'];

/** Lets everyone play and leave, so that no gold is moving, and counts it. */
async function audit(bank, gifts) {
  for (const account of accounts) {
    const client = await bank.play(account);
    await bank.account(account, ({ avatar }) => avatar.fields.gifts >= gifts);
    client.close();
  }
  await until('the gold to add up', async () => {
    const away = await Promise.all(accounts.map((each) => bank.account(each, (it) => !it.in_world)));
    const { entities } = await bank.ask('admin/entities?type=teller');
    const holders = [...entities, ...away.flatMap((each) => [each.avatar, ...each.descendants])];
    const gold = holders.reduce((sum, { fields }) => sum + fields.gold, 0);
    return holders.length === 9 && gold === gifts * accounts.length * 100;
  });
}

test('the world comes back whole after kill -9, and after losing Redis or PostgreSQL', async (t) => {
  const database = await startPostgres();
  let redis = await startRedis();
  t.after(() => Promise.all([redis.stop('SIGKILL'), database.stop()]));
  const flags = ['--store', database.url, '--log', redis.url, '--nodes', '2', '--shards', '4'];
  const bank = await new Bank(t, [...flags, '--set', 'restless=1']).start();
  let gifts = 0;
  const bustle = async () => {
    const clients = await Promise.all(accounts.map((account) => bank.play(account)));
    await bank.ask('admin/save', {});
    gifts++;
    for (const account of accounts)
      assert.equal((await bank.give(`${account}${gifts}`, account, 100)).status, 200);
    await bank.account('a', ({ avatar }) => avatar.fields.gifts === gifts);
    return () => clients.forEach((client) => client.close());
  };
  const replaceRedis = async () => {
    await redis.stop('SIGKILL');
    redis = await startRedis({ port: redis.port });
  };

  let leave = await bustle();
  await bank.process.stop('SIGKILL');
  await replaceRedis();
  leave();
  await bank.start();
  await audit(bank, gifts);

  leave = await bustle();
  await replaceRedis();
  leave();
  await until('a save', async () => (await bank.ask('admin/save', {})).saves);
  await audit(bank, gifts);
  assert.equal(bank.process.errors().match(/from its last save/g).length, 1);

  leave = await bustle();
  await database.restart();
  leave();
  await until('a save', async () => (await bank.ask('admin/save', {})).saves);
  assert.equal(await bank.process.stop(), 0);

  const places = ['--http', '127.0.0.1:0', '--udp', '127.0.0.1:0', '--data', bank.data];
  const faster = ['--set', 'tick_rate=50'];
  assert.match(throng(['run', 'bank', ...flags, ...places, ...faster]).stderr, /--from-save/);
  await audit(await bank.start(...faster, '--from-save'), gifts);
});
