import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { admin, startRedis, startWorld, until } from '../../support/server.mjs';
import { census, hasGrown, limits, sendBots } from './flash.mjs';

test('local processes come and go with a flash crowd, and nobody is disconnected', async (t) => {
  const redis = await startRedis();
  const world = await startWorld(['ledger', '--log', redis.url, '--set', 'directory_shards=3', '--set', `steering={${limits}, hosters: {here: {capacity: 8}}}`]);
  t.after(() => Promise.all([world.stop(), redis.stop()]));
  const regularsLeave = sendBots(t, world, 10);
  await census(world, ({ players }) => players === 10);
  const crowdLeaves = sendBots(t, world, 90);
  await census(world, hasGrown);
  const { nodes, mirrors } = await admin(world, 'status');
  await sleep(5000);
  await census(world, hasGrown);
  await crowdLeaves();
  await census(world, ({ players, zones, hosted }) => players === 10 && zones === 1 && hosted.length === 0);
  const alive = () => [...nodes, ...mirrors].filter(({ pid }) => existsSync(`/proc/${pid}`));
  await until('its processes to end', () => alive().length === 2);
  await regularsLeave();
  assert.match(world.errors(), /start a mirror on here: local has \d+ players[^]*drain mirror \d+ on here: /);
});
