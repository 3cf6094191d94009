import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { admin, metricsText, startWorld } from '../support/server.mjs';

test("promtool accepts the director's and each mirror's metrics", async (t) => {
  const world = await startWorld(['--mirrors', '2', '--shards', '2', '--bots', '4']);
  t.after(() => world.stop('SIGKILL'));
  for (const { http } of (await admin(world, 'status')).mirrors) {
    const input = await metricsText({ url: `http://${http}`, data: world.data });
    assert.match(input, /^throng_players\{/m);
    const { status, stderr } = spawnSync('promtool', ['check', 'metrics'], { input });
    assert.equal(status, 0, `${stderr}`);
  }
});
