// A node on a second host is cut off from Redis, and comes back. The test runs itself again in a
// network namespace of its own, so that it touches none of this machine's networks.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { program } from '../support/program.mjs';
import { start, startRedis, until } from '../support/server.mjs';
import { Cluster, Ring } from './cluster.mjs';

const isolate = ['--map-root-user', '--net'];

function ip(words, host = process.pid) {
  execFileSync('nsenter', [`--net=/proc/${host}/ns/net`, 'ip', ...words.split(' ')]);
}

async function partition(t) {
  const far = start('unshare', ['--net', 'sh', '-c', 'echo ready; exec sleep 600']);
  t.after(() => far.stop('SIGKILL'));
  await until('a second host', () => far.output());
  const { pid } = far.child;
  ip('link set lo up');
  ip(`link add near type veth peer name far netns ${pid}`);
  ip('address add 192.0.2.1/24 dev near');
  ip('address add 192.0.2.2/24 dev far', pid);
  ip('link set near up');
  ip('link set far up', pid);

  const redis = await startRedis({ host: '192.0.2.1', password: 'secret' });
  const cluster = await Cluster.start(t, { redis, nodes: 1 });
  const node = start('nsenter', [`--net=/proc/${pid}/ns/net`, program, 'node', '--log', redis.url]);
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

if (process.argv[2] === 'isolated') {
  test('a partition loses and doubles nothing', partition);
} else if (spawnSync('unshare', [...isolate, 'true']).status !== 0) {
  test('a partition', { skip: 'this user cannot make network namespaces' });
} else {
  const again = [process.execPath, ...process.execArgv, process.argv[1], 'isolated'];
  process.exitCode = spawnSync('unshare', [...isolate, ...again], { stdio: 'inherit' }).status ?? 1;
}
