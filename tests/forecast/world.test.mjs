// The spatial forecast of the example's bots.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { scratchFolder, throng, throngJson } from '../support/program.mjs';
import { admin, startWorld, until } from '../support/server.mjs';

test('a world is read across its shards, live and from its recording', async () => {
  const recording = join(scratchFolder(), 'bots.rec');
  const world = await startWorld(['--bots', '20', '--shards', '2', '--record', recording]);
  try {
    await until('the bots', async () => (await admin(world, 'positions')).entities.length >= 10);
    assert.match((await admin(world, 'positions')).entities[0][0], /^\d+$/, 'ids outgrow the numbers of JavaScript');
    const watch = ['forecast', 'spatial', world.url, '--data', world.data, '--step', '0.1s', '--for', '1s'];
    const result = throngJson([...watch, '--columns', '1', '--rows', '1', '--type', 'hero']);
    assert.deepEqual([result.samples, result.bounds], [11, [0, 0, 480, 480]]);
    assert.ok(result.forecast[0][0] > 0 && result.forecast[0][0] <= 20);
    assert.match(throng([...watch, '--type', 'dragon']).stderr, /no type 'dragon'/);
    assert.equal((await fetch(`${world.url}/v1/admin/positions`)).status, 401);
  } finally {
    assert.equal(await world.stop(), 0, world.errors());
  }
  const read = ['forecast', 'spatial', recording, '--step', '0.1s', '--holdout', '1', '--columns', '1', '--rows', '1'];
  const avatars = throngJson(read);
  assert.deepEqual(avatars, throngJson([...read, '--type', 'hero']));
  assert.notDeepEqual(throngJson([...read, '--type', 'monster']).mae, avatars.mae);
});
