// Deploys to separate processes, none of which has the game's folder.
import assert from 'node:assert/strict';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { scratchFolder, throng } from '../../support/program.mjs';
import { until } from '../../support/server.mjs';
import { Cluster, Ring, traderOf } from '../processes/cluster.mjs';
import { first, next, retuned } from './folders.mjs';

const releasesOf = ({ nodes, mirrors, keepers }) => [...new Set([...nodes, ...mirrors, ...keepers].map(({ release }) => release))];

test('code and a schema reach every process, and nobody is disconnected', async (t) => {
  const folder = first();
  const cluster = await Cluster.start(t, { nodes: 1, world: [folder] });
  rmSync(folder, { recursive: true });
  const key = (await cluster.status()).release.release_key;
  cluster.add('node', '--data', scratchFolder(), '--release-key', key);
  cluster.add('mirror', '--data', scratchFolder(), '--cluster-key-file', join(cluster.data, 'keys.json'));
  cluster.add('keeper');
  const before = await cluster.settled({ nodes: 2, mirrors: 3, keepers: 1 });
  const ring = await Ring.start(t, cluster.url);
  const states = [];
  for (const { client } of ring.players) client.onState((state) => states.push(state));
  const stopBots = await cluster.addBots(ring);
  await ring.flows();

  const broken = retuned();
  writeFileSync(join(broken, 'ledger.so'), readFileSync(join(broken, 'ledger.so')).subarray(0, 40));
  assert.match(cluster.refusal('deploy', broken), /ledger\.so/);
  const tried = cluster.admin('deploy', next(), '--dry-run');
  assert.equal(tried.state, 'checked');
  assert.ok(tried.changes.some(({ what, change, values }) => what === 'trader.rank' && change === 'defaulted' && values === 16));
  assert.deepEqual(releasesOf(await cluster.status()), [before.release.running]);

  for (const each of [retuned(), next()]) {
    const { release, state } = cluster.admin('deploy', each);
    assert.equal(state, 'live');
    await until('all to run it', async () => `${releasesOf(await cluster.status())}` === release);
    await ring.audit();
  }
  assert.ok('rank' in traderOf(ring.players[0].client));
  assert.equal(cluster.admin('deploy', next()).state, 'unchanged');
  cluster.admin('save');

  assert.match(cluster.refusal('rollback'), /going back would leave what has been migrated.*--force/);
  assert.equal(cluster.admin('rollback', '--force').state, 'live');
  await ring.audit();
  assert.ok(!('rank' in traderOf(ring.players[0].client)));
  assert.match(cluster.refusal('rollback'), /no earlier release/);
  assert.deepEqual(states, []);
  const pids = ({ nodes, mirrors }) => [...nodes, ...mirrors].map(({ pid }) => pid).sort();
  assert.deepEqual(pids(await cluster.status()), pids(before));
  await stopBots();

  const stranger = cluster.add('node', '--data', scratchFolder(), '--release-key', JSON.parse(readFileSync(join(cluster.data, 'keys.json'))).admin_key);
  assert.equal(await stranger.ended, 2);
  assert.match(stranger.errors(), /director has not signed it/);
  const keyless = cluster.add('node', '--data', scratchFolder());
  assert.equal(await keyless.ended, 2);
  assert.match(keyless.errors(), /--release-key/);
});

test('a stopped cluster starts with a new schema, and a standby keeps to what is running', async (t) => {
  const folder = first();
  const cluster = await Cluster.start(t, { nodes: 1, world: [folder] });
  const ring = await Ring.start(t, cluster.url);
  await ring.audit();
  for (const each of cluster.processes.filter((one) => one !== cluster.redis)) await each.stop();

  next(folder);
  cluster.director = await cluster.addDirector(new URL(cluster.url).port);
  cluster.add('node');
  cluster.add('mirror');
  await until('the new schema', () => 'rank' in traderOf(ring.players[0].client));
  await ring.audit();

  const { running } = (await cluster.status()).release;
  cluster.world = [first()];
  const standby = await cluster.addDirector();
  await until('the standby to say so', () => /to run that, use 'throng admin deploy'/.test(standby.errors()));
  await cluster.director.stop('SIGKILL');
  await until('the standby', async () => (await cluster.status(standby)).director === 'active');
  await ring.audit();
  assert.equal((await cluster.status(standby)).release.running, running);
});

test('a node that has run a later release refuses an earlier one, until that is deployed anew', async (t) => {
  const cluster = await Cluster.start(t, { nodes: 1, world: [first()] });
  const data = scratchFolder();
  cpSync(join(cluster.data, 'keys.json'), join(data, 'keys.json'));
  assert.equal(throng(['run', retuned(), '--data', data, '--http', '127.0.0.1:0', '--udp', '127.0.0.1:0', '--for', '0.1']).status, 0);

  const node = cluster.add('node', '--data', data);
  await until('its refusal', () => /not running release \w+, which the log names/.test(node.errors()));
  assert.equal((await cluster.status()).nodes.length, 1);
  cluster.admin('deploy', retuned(32));
  cluster.admin('rollback');
  await cluster.settled({ nodes: 2 });
});
