// Every kind of thread at once, for TSan.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { admin, metric, startWorld, until } from '../support/server.mjs';

test('two mirrors and two nodes serve bots through a split', async (t) => {
  const world = await startWorld(['--mirrors', '2', '--nodes', '2', '--bots', '8']);
  t.after(() => world.stop('SIGKILL'));
  await until('the bots', async () => (await metric(world, 'throng_players')) === 8);
  await admin(world, 'split', { shard: 2 });
  const { nodes, mirrors } = await until('three zones with the bots in them', async () => {
    const status = await admin(world, 'status');
    const zones = status.shards.filter(({ role, state }) => role === 'zone' && state === 'running');
    return zones.length === 3 && zones.reduce((sum, zone) => sum + zone.players, 0) === 8 && status;
  });
  assert.deepEqual([nodes.length, mirrors.length], [2, 2]);
  assert.equal(await world.stop(), 0, world.errors());
});
