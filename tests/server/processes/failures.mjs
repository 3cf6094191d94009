// Each role dies or stands still while people play.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { play } from '../../support/player.mjs';
import { startRedis, until } from '../../support/server.mjs';
import { askRedis, Cluster, Ring, sum, traderOf, untilUnhealthy } from './cluster.mjs';

async function startPlay(t) {
  const cluster = await Cluster.start(t);
  const ring = await Ring.start(t, cluster.url);
  await ring.flows();
  return { cluster, ring };
}

function homeNode({ shards, nodes }) {
  return nodes.find(({ id }) => id === shards.find(({ role }) => role === 'home').node);
}

function busiest(mirrors) {
  return mirrors.reduce((a, b) => (a.players >= b.players ? a : b));
}

function untilState(cluster, director, state) {
  return until(state, async () => (await cluster.status(director)).director === state);
}

test('nodes are killed and stopped', async (t) => {
  const { cluster, ring } = await startPlay(t);
  const stopBots = await cluster.addBots(ring);
  await cluster.processOf(homeNode(await cluster.status())).stop('SIGKILL');
  await cluster.settled({ nodes: 1 });
  await ring.audit();

  cluster.add('node');
  const { child } = cluster.processOf(homeNode(await cluster.settled({ nodes: 2 })));
  child.kill('SIGSTOP');
  await cluster.settled({ nodes: 1 });
  await ring.flows();
  child.kill('SIGCONT');
  await cluster.settled({ nodes: 2 });
  await ring.audit();

  for (const node of (await cluster.status()).nodes) await cluster.processOf(node).stop('SIGKILL');
  await untilUnhealthy(cluster);
  cluster.add('node');
  await ring.audit();
  const status = await cluster.settled({ nodes: 1 });
  assert.ok(sum(status.shards, 'handoffs') > 0);
  assert.equal((await stopBots()).reconnects, 0);
});

test('mirrors are killed and stopped', async (t) => {
  const { cluster, ring } = await startPlay(t);
  const stopBots = await cluster.addBots(ring);
  await cluster.processOf(busiest((await cluster.status()).mirrors)).stop('SIGKILL');
  await cluster.settled({ mirrors: 1 });
  await ring.audit();

  const [survivor] = (await cluster.status()).mirrors;
  await until('everyone', async () => (await cluster.status()).mirrors[0].players === 16);
  cluster.add('mirror');
  await cluster.settled({ mirrors: 2 });
  cluster.processOf(survivor).child.kill('SIGSTOP');
  await ring.audit();
  cluster.processOf(survivor).child.kill('SIGCONT');
  await cluster.settled({ mirrors: 2 });
  await ring.audit();
  assert.ok((await stopBots()).reconnects >= 10);
});

test('a director is killed, restarted, and stopped beside a standby', async (t) => {
  const { cluster, ring } = await startPlay(t);
  const layoutOf = ({ shards }) => shards.map(({ id, node, epoch }) => [id, node, epoch]);
  const before = await cluster.status();
  await cluster.director.stop('SIGKILL');
  await ring.audit();
  await play(t, { url: `http://${before.mirrors[0].http}`, name: 'Through a mirror' });

  const first = (cluster.director = await cluster.addDirector(new URL(cluster.url).port));
  await untilState(cluster, first, 'active');
  assert.deepEqual(layoutOf(await cluster.settled()), layoutOf(before));

  const rash = cluster.add('director', ...cluster.world, '--http', '127.0.0.1:0', '--data', cluster.data, '--from-save');
  assert.equal(await rash.ended, 2);
  assert.match(rash.errors(), /already running/);

  const second = await cluster.addDirector();
  await untilState(cluster, second, 'standing by');
  first.child.kill('SIGSTOP');
  cluster.director = second;
  await cluster.processOf(before.nodes[0]).stop('SIGKILL');
  await cluster.settled({ nodes: 1 });
  await ring.audit();

  first.child.kill('SIGCONT');
  await untilState(cluster, first, 'standing by');
  await second.stop('SIGKILL');
  await untilState(cluster, first, 'active');
  cluster.director = first;
  await until('the store to have noted its term', () => cluster.admin('split', 2));
  await cluster.settled({ nodes: 1, shards: 6 });
  await ring.audit();
});

test('Redis is stopped, full, and restarted', async (t) => {
  const { cluster, ring } = await startPlay(t);
  const stopBots = await cluster.addBots(ring);
  const before = await cluster.status();
  cluster.redis.child.kill('SIGSTOP');
  await untilUnhealthy(cluster);
  await assert.rejects(async () => cluster.admin('split', 2), /the log is not answering/);
  await sleep(5000); // Past the time after which every link gives up its connections.
  cluster.redis.child.kill('SIGCONT');
  await ring.audit();

  askRedis(cluster.redis, 'config', 'set', 'maxmemory', '1');
  await untilUnhealthy(cluster);
  askRedis(cluster.redis, 'config', 'set', 'maxmemory', '0');
  await ring.audit();
  assert.equal(cluster.director.errors().match(/Redis at \S+ OOM/g).length, 1);

  await cluster.redis.stop('SIGKILL');
  cluster.processes.push(await startRedis({ port: cluster.redis.port, password: 'secret' }));
  await ring.audit();
  const pids = ({ nodes }) => nodes.map(({ pid }) => pid).sort();
  assert.deepEqual(pids(await cluster.settled({ nodes: 2, mirrors: 2, shards: 5 })), pids(before));
  assert.equal((await stopBots()).reconnects, 0);
});

test('a node that is lost with the log is waited for, until an operator gives it up', async (t) => {
  const cluster = await Cluster.start(t, { world: ['ledger', '--set', 'patience_seconds=3600'] });
  const ring = await Ring.start(t, cluster.url);
  await ring.flows();
  cluster.admin('save');
  assert.match(cluster.refusal('give-up'), /waiting for nobody/);
  const loseWithLog = async () => {
    const { nodes, shards } = await cluster.settled({ nodes: 2 });
    const { id, ...rest } = nodes.find((node) => node.id === shards[0].node);
    const node = cluster.processOf(rest);
    node.child.kill('SIGSTOP');
    askRedis(cluster.redis, 'flushall');
    await until('a wait', async () => (await cluster.status()).awaits_writer.node === id);
    return node;
  };

  (await loseWithLog()).child.kill('SIGCONT');
  await ring.audit();
  assert.doesNotMatch(cluster.director.errors(), /from its last save/);

  await (await loseWithLog()).stop('SIGKILL');
  await until('a warning', () => /is silent.*give-up/.test(cluster.director.errors()));
  ring.paying = false;
  cluster.admin('give-up');
  await until('a new start', () => /goes on from its last save/.test(cluster.director.errors()));
  await cluster.settled({ nodes: 1, mirrors: 2 });
  await until('every coin, on the same avatars', () =>
    ring.players.every(({ client, avatar }) => client.state === 'playing' && client.avatar === avatar) &&
    ring.players.reduce((gold, { client }) => gold + traderOf(client).gold, 0) === 0);
});
