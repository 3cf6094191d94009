// Two hosts. This file runs itself again in a network namespace of its own, so that it touches none
// of this machine's networks.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { test } from 'node:test';
import { program, scratchFolder } from '../../support/program.mjs';
import { admin, metric, start, startRedis, startWorld, until } from '../../support/server.mjs';
import { Cluster, Ring } from './cluster.mjs';

const isolate = ['--map-root-user', '--net'];

function ip(words, host = process.pid) {
  execFileSync('nsenter', [`--net=/proc/${host}/ns/net`, 'ip', ...words.split(' ')]);
}

/** Makes a second host, 192.0.2.2, and gives a function that starts a program there. */
async function addHost(t) {
  const far = start('unshare', ['--net', 'sh', '-c', 'echo ready; exec sleep 600']);
  t.after(() => (ip('link delete near'), far.stop('SIGKILL')));
  await until('a second host', () => far.output());
  const { pid } = far.child;
  ip('link set lo up');
  ip(`link add near type veth peer name far netns ${pid}`);
  ip('address add 192.0.2.1/24 dev near');
  ip('address add 192.0.2.2/24 dev far', pid);
  ip('link set near up');
  ip('link set far up', pid);
  return (...command) => start('nsenter', [`--net=/proc/${pid}/ns/net`, ...command]);
}

async function partition(t) {
  const startFar = await addHost(t);
  const redis = await startRedis({ host: '192.0.2.1', password: 'secret' });
  const cluster = await Cluster.start(t, { redis, nodes: 1 });
  const node = startFar(program, 'node', '--log', redis.url, '--data', scratchFolder(), '--release-key', (await cluster.status()).release.release_key);
  cluster.processes.push(node);
  const farNode = ({ nodes }) => nodes.find((each) => each.pid === node.child.pid);
  cluster.admin('move', 1, farNode(await cluster.settled({ nodes: 2 })).id);
  const ring = await Ring.start(t, cluster.url);
  await ring.flows();

  // Once briefly, so that its held-up frames arrive late, and once until its connections give up.
  for (const coins of [5, 80]) {
    ip('link set near down');
    assert.equal(farNode(await cluster.settled({ nodes: 1 })), undefined);
    await ring.flows(coins);
    ip('link set near up');
    await until('shards on the far node', async () => farNode(await cluster.settled()).shards > 0);
    await ring.audit();
  }
}

async function wildcard(t) {
  const startFar = await addHost(t);
  const places = ['--http', '0.0.0.0:7777', '--udp', '0.0.0.0:7778'];
  const world = await startWorld(['ledger', ...places, '--mirrors', '2', '--shards', '2']);
  t.after(() => world.stop('SIGKILL'));
  const asking = request('http://192.0.2.1:7777/v1/join', {
    method: 'POST',
    headers: { host: 'game.example' },
  });
  const [answer] = await once(asking.end('{"name": "Ada"}'), 'response');
  assert.match((await json(answer)).udp, /^192\.0\.2\.1:777[89]$/);

  const flags = ['--count', '8', '--for', '0', '--json'];
  const bots = startFar(program, 'bots', 'http://192.0.2.1:7777', ...flags);
  t.after(() => bots.stop('SIGKILL'));
  const { mirrors } = await admin(world, 'status');
  const players = async (id) =>
    (await admin(world, 'status')).mirrors.find((m) => m.id === id).players;
  await until('the bots', async () => (await metric(world, 'throng_players')) === 8);
  const [from, to] = (await players(mirrors[0].id)) ? mirrors : mirrors.reverse();
  await admin(world, 'drain', { process: from.id });
  await until('the bots to move', async () => (await players(to.id)) === 8);
  await bots.stop();
  assert.equal(JSON.parse(bots.output()).reconnects, 0);
}

if (process.argv[2] === 'isolated') {
  test('a partition loses and doubles nothing', partition);
  test('mirrors on a wildcard address are reached from another host', wildcard);
} else if (spawnSync('unshare', [...isolate, 'true']).status !== 0) {
  test('a partition', { skip: 'this user cannot make network namespaces' });
} else {
  const again = [process.execPath, ...process.execArgv, process.argv[1], 'isolated'];
  process.exitCode = spawnSync('unshare', [...isolate, ...again], { stdio: 'inherit' }).status ?? 1;
}
