// Play on a Redis Cluster that loses its contents in every way, over TLS, and from afar.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { makeCertificate } from '../../support/certificate.mjs';
import { startPostgres } from '../../support/postgres.mjs';
import { throng } from '../../support/program.mjs';
import { RedisCluster } from '../../support/redis_cluster.mjs';
import { admin, metric, start, startRedis, startWorld, until } from '../../support/server.mjs';
import { Cluster, Ring } from './cluster.mjs';

/** Gives `finish()`, which finds that play goes on, that every coin is there, and that nobody was disconnected. */
async function startPlay(t, options) {
  const cluster = await Cluster.start(t, options);
  const ring = await Ring.start(t, cluster.url);
  const stopBots = await cluster.addBots(ring);
  await ring.flows();
  const finish = async () => {
    await ring.audit();
    assert.equal((await stopBots()).reconnects, 0);
  };
  return { cluster, ring, finish };
}

function nodeOf(cluster, { shards, nodes }, shard) {
  return cluster.processOf(nodes.find(({ id }) => id === shards.find((each) => each.id === shard).node));
}

test('a cluster of six fails over, moves slots, is flushed and restarts', async (t) => {
  const redis = await RedisCluster.start();
  const { cluster, ring, finish } = await startPlay(t, { redis });
  const step = async (name, work) => {
    t.diagnostic(name);
    await work();
    await ring.audit();
  };

  await step("kill -9 of the layout's master, which the URL names", async () => {
    const { member } = await redis.holderOf(0);
    await member.process.stop('SIGKILL');
    await ring.flows();
    await redis.revive(member);
    await redis.whole();
  });
  await step('a planned failover of every master', async () => {
    const masters = await redis.masters();
    for (const replica of redis.members.filter((member) => !masters.includes(member))) {
      await redis.ask(replica, 'cluster', 'failover');
      await until('its promotion', async () => (await redis.masters()).includes(replica));
    }
    await redis.whole();
  });
  await step('a move of every stream', async () => {
    await redis.moveStream(2, () => ring.flows(2));
    for (const shard of [0, 1, 3, 4, 5]) await redis.moveStream(shard);
  });
  await step("the eviction of one stream, and a node's death once it is back", async () => {
    const { member, key } = await redis.holderOf(1);
    await redis.ask(member, 'del', key);
    await ring.audit();
    await nodeOf(cluster, await cluster.status(), 1).stop('SIGKILL');
    cluster.add('node');
  });
  await step('a flush of every master', async () => Promise.all((await redis.masters()).map((member) => redis.ask(member, 'flushall'))));
  await step('kill -9 of all six', async () => {
    await redis.stop('SIGKILL');
    await Promise.all(redis.members.map((member) => redis.revive(member)));
  });
  await finish();
});

test('a writer that was replaced while paused wakes to an empty log', async (t) => {
  const redis = await RedisCluster.start({ replicas: 0 });
  const { cluster, ring, finish } = await startPlay(t, { redis });
  const old = nodeOf(cluster, await cluster.status(), 1);
  old.child.kill('SIGSTOP');
  const heir = nodeOf(cluster, await cluster.settled({ nodes: 1 }), 1);
  await ring.audit();

  // Its fences are gone, and it is the first to find that out.
  heir.child.kill('SIGSTOP');
  await Promise.all(redis.members.map((member) => redis.ask(member, 'flushall')));
  old.child.kill('SIGCONT');
  await redis.holderOf(1);
  heir.child.kill('SIGCONT');
  await cluster.settled({ nodes: 2 });
  await finish();
});

test('TLS with client certificates, and a first member that has died, reach the processes that a world starts', async (t) => {
  const tls = makeCertificate();
  const redis = await RedisCluster.start({ tls });
  t.after(() => redis.stop('SIGKILL'));
  const refusal = (url) => throng(['node', '--log', url], { timeout: 20000 }).stderr;
  const place = `127.0.0.1:${redis.members[0].port}`;
  assert.match(refusal(`rediss://${place}`), /TLS: self.signed certificate/);
  assert.match(refusal(`rediss://${place}?ca=${tls.cert}`), /certificate required|reset by peer|hung up|broken pipe/);
  assert.match(refusal(redis.url.replace('127.0.0.1', 'localhost')), /its certificate is for another host/);
  assert.match(refusal(`redis://${place}`), /cannot use Redis at/);

  const world = await startWorld(['ledger', '--log', redis.url, '--nodes', '1', '--shards', '4']);
  t.after(() => world.stop());
  const ring = await Ring.start(t, world.url);
  await ring.audit();
  await redis.members[0].process.stop('SIGKILL');
  await ring.audit();
  process.kill((await admin(world, 'status')).nodes[0].pid, 'SIGKILL');
  await ring.audit();
});

async function delayed(t, url, milliseconds = 2) {
  const far = new URL(url);
  const link = start(process.execPath, [new URL('../../support/delay.mjs', import.meta.url).pathname, far.port, `${milliseconds}`]);
  t.after(() => link.stop('SIGKILL'));
  far.port = await until('its port', () => link.output().trim());
  return `${far}`;
}

test('a world starts through a slow address, which its cluster does not announce', async (t) => {
  const redis = await RedisCluster.start({ replicas: 0 });
  t.after(() => redis.stop('SIGKILL'));
  const world = await startWorld(['ledger', '--log', await delayed(t, redis.url, 100), '--nodes', '1']);
  t.after(() => world.stop());
  await (await Ring.start(t, world.url)).audit();
});

test('Redis and the store are 2 ms away', async (t) => {
  const database = await startPostgres();
  const near = await startRedis();
  const redis = { ...near, url: await delayed(t, near.url) };
  const { cluster, ring, finish } = await startPlay(t, { redis, world: ['ledger', '--store', await delayed(t, database.url)] });
  t.after(() => database.stop());
  cluster.admin('split', 2);
  await cluster.settled({ shards: 6 });
  await nodeOf(cluster, await cluster.status(), 1).stop('SIGKILL');
  await ring.audit();
  await redis.stop('SIGKILL');
  cluster.processes.push(await startRedis({ port: redis.port }));
  await ring.audit();
  const saves = () => metric(cluster, 'throng_saves_total');
  const before = await saves();
  await until('a save', async () => (await saves()) > before);
  await finish();
});
