// The spatial forecast of the example's bots.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { throng, throngJson } from '../support/program.mjs';
import { admin, startWorld, until } from '../support/server.mjs';

test('a running world is watched across its shards', async () => {
  const world = await startWorld(['--bots', '20', '--shards', '2']);
  try {
    await until('the bots', async () => (await admin(world, 'positions')).entities.length === 20);
    const watch = ['forecast', 'spatial', world.url, '--data', world.data, '--step', '0.1s', '--for', '1s'];
    const result = throngJson([...watch, '--columns', '1', '--rows', '1', '--type', 'hero']);
    assert.deepEqual([result.samples, result.bounds], [11, [0, 0, 480, 480]]);
    assert.ok(result.forecast[0][0] > 10 && result.forecast[0][0] <= 21);
    assert.match(throng([...watch, '--type', 'dragon']).stderr, /no type 'dragon'/);
    assert.equal((await fetch(`${world.url}/v1/admin/positions`)).status, 401);
  } finally {
    assert.equal(await world.stop(), 0, world.errors());
  }
});
