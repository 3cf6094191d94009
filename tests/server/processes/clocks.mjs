// Processes whose wall clocks are wrong, each in its own way, and are set while people play.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { play } from '../../support/player.mjs';
import { admin, until } from '../../support/server.mjs';
import { WallClock } from '../../support/wall_clock.mjs';
import { Cluster, Ring } from './cluster.mjs';

const HOUR = 3600;

test('no wall clock decides anything', async (t) => {
  const clocks = { director: [], node: [], mirror: [] };
  const offsets = [HOUR, -HOUR, 0, 24 * HOUR, -24 * HOUR, -5 * HOUR];
  const environment = (role) => {
    const clock = new WallClock();
    clock.set(offsets.shift());
    clocks[role].push(clock);
    return clock.environment;
  };
  const cluster = await Cluster.start(t, { environment });
  const { time } = (await admin(cluster, 'steering')).history.at(-1);
  assert.ok(Math.abs(time - Date.now() / 1000 - HOUR) < HOUR / 2, 'libfaketime has taken effect');

  // Everyone joins while the director is an hour fast. A loan's timer would give a coin too many.
  const ring = await Ring.start(t, cluster.url);
  const stopBots = await cluster.addBots(ring, 4);
  const ada = await play(t, { url: cluster.url, name: 'Ada' });
  ada.close();
  for (const { client } of ring.players) client.send('order', { word: 'borrow' });
  await ring.audit();

  for (const seconds of [0, -60, 2 * HOUR]) {
    for (const clock of Object.values(clocks).flat()) clock.set(seconds);
    await ring.audit();
  }
  for (const clock of [clocks.director[0], clocks.node[0], clocks.mirror[0]]) clock.set(0);
  cluster.admin('move', 2);
  await ring.audit();

  const rejoin = async (url) => {
    const again = await play(t, { url, name: 'Ada', credential: ada.credential });
    assert.equal(again.avatar, ada.avatar);
    again.close();
  };
  await rejoin(cluster.url);
  const { mirrors } = await cluster.status();
  await cluster.director.stop('SIGKILL');
  for (const { http } of mirrors) await rejoin(`http://${http}`);
  await ring.audit();

  cluster.director = await cluster.addDirector(new URL(cluster.url).port);
  await until('health', async () => (await fetch(`${cluster.url}/healthz`)).ok);
  await rejoin(cluster.url);
  await ring.audit();
  await stopBots();
});
