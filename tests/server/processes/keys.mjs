// The cluster key reaches the mirrors, and neither the log nor anyone who has no use for it.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { play } from '../../support/player.mjs';
import { program, scratchFolder } from '../../support/program.mjs';
import { admin, metricsText, start, startRedis, startWorld, until, withUrl } from '../../support/server.mjs';
import { askRedis, Cluster } from './cluster.mjs';

const keysOf = ({ data }) => JSON.parse(readFileSync(join(data, 'keys.json')));

function fileWith(text) {
  const file = join(scratchFolder(), 'key');
  writeFileSync(file, text);
  return file;
}

function startMirror(t, { redis }, { args = [], key, cwd = scratchFolder() }) {
  const env = { ...process.env, THRONG_CLUSTER_KEY: key };
  const mirror = start(program, ['mirror', '--log', redis.url, ...args], { env, cwd });
  t.after(() => mirror.stop('SIGKILL'));
  return mirror;
}

/** All that a Redis holds, uncompressed. */
function dump(redis) {
  askRedis(redis, 'config', 'set', 'rdbcompression', 'no');
  askRedis(redis, 'save');
  return readFileSync(join(askRedis(redis, 'config', 'get', 'dir').split('\n')[1], 'dump.rdb'));
}

test('the log holds no key, and nothing to try a guess against', async (t) => {
  const environment = (role) => ({ ...process.env, THRONG_ADMIN_KEY: role === 'director' ? 'hunter2' : undefined });
  const cluster = new Cluster();
  Object.assign(cluster, { world: ['ledger'], environment, redis: await startRedis({ password: 'secret' }) });
  t.after(() => Promise.all([cluster.redis, ...cluster.processes].map((each) => each.stop('SIGKILL'))));
  const { url } = await cluster.addDirector();
  cluster.add('node');
  const mirror = await withUrl(cluster.add('mirror'));
  await until('good health', async () => (await fetch(`${url}/healthz`)).ok);
  await play(t, { url, name: 'Ada' });

  const ask = async (key) => (await fetch(`${mirror.url}/metrics`, { headers: { authorization: `Bearer ${key}` } })).status;
  assert.deepEqual([await ask('hunter2'), await ask('hunter3')], [200, 401]);
  const held = dump(cluster.redis);
  const key = keysOf(cluster).signing_key;
  const plainDigest = execFileSync('b2sum', ['--length', '256'], { input: 'hunter2', encoding: 'utf8' }).slice(0, 64);
  assert.ok(held.includes('ledger'));
  for (const secret of [key, Buffer.from(key, 'hex'), 'hunter2', Buffer.from(plainDigest, 'hex')]) assert.ok(!held.includes(secret));
});

test('a mirror takes the key from a variable, a file or the data folder', async (t) => {
  const cluster = await Cluster.start(t, { nodes: 1 });
  const key = keysOf(cluster).signing_key;
  const beside = scratchFolder();
  cpSync(join(cluster.data, 'keys.json'), join(beside, 'throng-data/keys.json'));
  const joined = await fetch(`${cluster.url}/v1/join`, { method: 'POST', body: '{"name": "Ada"}' });
  const { credential } = await joined.json();
  const edited = fileWith(`\uFEFF"${key.toUpperCase()}"\r\n`);
  for (const way of [{ key }, { args: ['--cluster-key-file', edited], key: 'ab'.repeat(32) }, { cwd: beside }]) {
    const { url } = await withUrl(startMirror(t, cluster, way));
    await until('the mirror', async () => (await fetch(`${url}/healthz`)).ok);
    await until('a join', () => play(t, { url, name: 'Ada', credential }));
    await metricsText({ url, data: cluster.data });
  }
});

test('a mirror with no key, or a wrong one, says so and takes no players', async (t) => {
  const cluster = await Cluster.start(t, { nodes: 1 });
  const cut = keysOf(cluster).signing_key.slice(2);
  const slips = [
    [{}, /needs the cluster key.*THRONG_CLUSTER_KEY.*--cluster-key-file/],
    [{ key: cut }, /THRONG_CLUSTER_KEY holds no cluster key.*64 hexadecimal digits/],
    [{ args: ['--cluster-key-file', fileWith('')] }, /key holds no cluster key/],
    [{ args: ['--cluster-key-file', join(scratchFolder(), 'absent')] }, /cannot read the cluster key.*absent/],
    [{ key: keysOf(cluster).admin_key }, /cluster key is not that of the world 'ledger'/],
  ];
  for (const [way, message] of slips) {
    const mirror = startMirror(t, cluster, way);
    assert.equal(await mirror.ended, 2);
    assert.match(mirror.errors(), message);
    assert.ok(!mirror.errors().includes(cut));
  }
  assert.equal((await cluster.status()).mirrors.length, 2);
});

test("'throng run' gives the key to mirrors alone, and on no command line", async (t) => {
  const redis = await startRedis();
  t.after(() => redis.stop('SIGKILL'));
  const world = await startWorld(['ledger', '--log', redis.url]);
  t.after(() => world.stop('SIGKILL'));
  await play(t, { url: world.url, name: 'Ada' });
  const { nodes, mirrors } = await admin(world, 'status');
  const holdsKey = ({ pid }) => ['cmdline', 'environ'].map((part) => readFileSync(`/proc/${pid}/${part}`).includes(keysOf(world).signing_key));
  assert.deepEqual(holdsKey(mirrors[0]), [false, true]);
  assert.deepEqual(holdsKey(nodes[0]), [false, false]);
});
