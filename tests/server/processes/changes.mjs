// What an operator changes while people play, and what a running cluster leaves behind.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { throng, throngJson } from '../../support/program.mjs';
import { admin, metric, startRedis, startWorld, until } from '../../support/server.mjs';
import { askRedis, Cluster, Ring, traderOf } from './cluster.mjs';

test('each live change', async (t) => {
  const cluster = await Cluster.start(t);
  const ring = await Ring.start(t, cluster.url);
  const stopBots = await cluster.addBots(ring, 30);
  const shard = async (id) => (await cluster.status()).shards.find((each) => each.id === id);
  const inUse = (id) => until(`players on ${id}`, async () => (await shard(id)).players > 0);

  const whole = (await shard(2)).region;
  const half = cluster.admin('split', 2).added_shard;
  await inUse(half);
  await ring.audit();
  assert.match(cluster.refusal('merge', 2, 5), /do not make a rectangle/);
  cluster.admin('merge', 2, half);
  await cluster.settled({ shards: 5 });
  assert.deepEqual((await shard(2)).region, whole);
  await ring.audit();

  assert.match(cluster.refusal('remove-replica', 3), /the only one of its zone/);
  await inUse(cluster.admin('add-replica', 3).added_shard);
  await ring.audit();
  cluster.admin('remove-replica', 3);
  await cluster.settled({ shards: 5 });
  await ring.audit();

  for (const id of [1, 4]) {
    const { node } = await shard(id);
    cluster.admin('move', id);
    assert.notEqual((await shard(id)).node, node);
    await ring.audit();
  }

  for (const [list, work] of Object.entries({ nodes: 'shards', mirrors: 'players' })) {
    const [drained, last] = (await cluster.status())[list];
    cluster.admin('drain', drained.id);
    assert.match(cluster.refusal('drain', last.id), /that is the last/);
    await until(`no ${work}`, async () => {
      return (await cluster.status())[list].find(({ id }) => id === drained.id)[work] === 0;
    });
    assert.equal(await cluster.processOf(drained).stop('SIGTERM'), 0);
    await ring.audit();
  }
  const { connected, reconnects, errors } = await stopBots();
  assert.deepEqual({ connected, reconnects, errors }, { connected: 30, reconnects: 0, errors: 0 });
});

test('instances share a shard while someone is in one, and Redis stays small', async (t) => {
  const cluster = await Cluster.start(t);
  const ring = await Ring.start(t, cluster.url);
  const clients = ring.players.map(({ client }) => client);
  for (const client of clients) client.send('order', { word: 'enter' });
  await until('two full vaults', async () => {
    const vaults = (await cluster.status()).shards.filter(({ role }) => role === 'instance');
    return vaults.map(({ instances, players }) => `${instances} ${players}`).join() === '2 6';
  });
  await ring.audit();
  assert.ok(clients.every((client) => traderOf(client).in_vault));
  for (const client of clients) client.send('order', { word: 'leave' });
  await cluster.settled({ shards: 5 });
  await ring.audit();

  // A stream keeps one interval between keyframes, which is 100 frames, and 64 more.
  const ticks = () => metric(cluster, 'throng_tick_seconds_count', 'shard="1"');
  await until('400 ticks', async () => (await ticks()) > 400);
  const keys = askRedis(cluster.redis, 'keys', 'throng:*').split('\n');
  const whole = keys.filter((key) => askRedis(cluster.redis, 'ttl', key) === '-1');
  assert.equal(whole.length, 1 + (await cluster.status()).shards.length, `${whole}`);
  for (const key of whole) assert.ok(Number(askRedis(cluster.redis, 'hlen', key)) <= 180, key);
  const memory = askRedis(cluster.redis, 'info', 'memory');
  assert.ok(Number(/used_memory:(\d+)/.exec(memory)[1]) < 8e6, memory);
});

test('throng run --log picks up its world at once, and refuses another game', async (t) => {
  const redis = await startRedis();
  t.after(() => redis.stop('SIGKILL'));
  const first = await startWorld(['ledger', '--log', redis.url, '--shards', '3']);
  assert.equal(await first.stop(), 0);
  const second = { ...(await startWorld(['ledger', '--log', redis.url, '--data', first.data])), data: first.data };
  t.after(() => second.stop('SIGKILL'));
  const { shards, mirrors } = await admin(second, 'status');
  assert.deepEqual([shards.length, mirrors.length], [4, 1]);
  const bots = throngJson(['bots', second.url, '--count', '4', '--for', '2']);
  assert.deepEqual([bots.connected, bots.reconnects], [4, 0]);

  const places = ['--http', '127.0.0.1:0', '--udp', '127.0.0.1:0', '--data', second.data];
  const { status, stderr } = throng(['run', 'realm', '--log', redis.url, ...places]);
  assert.equal(status, 2);
  assert.match(stderr, /holds the world 'ledger', not 'realm'/);
});

for (const signal of ['SIGINT', 'SIGKILL']) {
  test(`throng run --log replaces a dead process, and leaves none after ${signal}`, async (t) => {
    const redis = await startRedis({ password: 'secret' });
    t.after(() => redis.stop('SIGKILL'));
    const world = await startWorld(['ledger', '--log', redis.url, '--nodes', '2', '--bots', '5']);
    t.after(() => world.stop('SIGKILL'));
    const { pid } = world.child;
    const children = () => readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g);
    const ring = await Ring.start(t, world.url, 2);
    const { nodes, shards } = await admin(world, 'status');
    assert.equal(shards.length, 3);
    assert.ok(children().includes(`${nodes[0].pid}`));
    process.kill(nodes[0].pid, 'SIGKILL');
    await until('a node in its place', async () => {
      const now = (await admin(world, 'status')).nodes;
      return now.length === 2 && now.every(({ id }) => id !== nodes[0].id);
    });
    await ring.audit();
    await until('7 players', async () => (await metric(world, 'throng_players')) === 7);

    const pids = children();
    assert.equal(pids.length, 4);
    const read = (child, file) => readFileSync(`/proc/${child}/${file}`, 'utf8');
    for (const child of pids) assert.doesNotMatch(read(child, 'cmdline'), /secret/);
    assert.equal(await world.stop(signal), signal === 'SIGINT' ? 0 : null);
    const isRunning = (child) =>
      existsSync(`/proc/${child}`) && !/State:\s+Z/.test(read(child, 'status'));
    await until('no process', () => !pids.some(isRunning));
  });
}
