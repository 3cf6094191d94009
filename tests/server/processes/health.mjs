// What the active director was started with, and what it finds wrong, holds for every process.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { ask } from '../../limits/servers.mjs';
import { play } from '../../support/player.mjs';
import { metricsText, until } from '../../support/server.mjs';
import { Cluster } from './cluster.mjs';

const mirrorsOf = async (cluster) => (await cluster.status()).mirrors.map(({ http }) => ({ url: `http://${http}` }));
const joinAsGuest = (server) => ask(server, 'POST /v1/join', { body: { name: 'Eve' } });

function untilHealth(servers, cause) {
  const fits = ({ status, error }) => (cause ? status === 503 && cause.test(error) : status === 200);
  const all = () => Promise.all(servers.map((server) => ask(server, 'GET /healthz')));
  return until(`health to be ${cause ?? 'good'}`, async () => (await all()).every(fits), 20);
}

test("mirrors and nodes drop an earlier director's settings", async (t) => {
  const cluster = await Cluster.start(t, { nodes: 1, world: ['ledger', '--set', 'guests=true', '--set', 'joins_per_second=77'] });
  const mirrors = await mirrorsOf(cluster);
  await untilHealth(mirrors);
  const { credential } = await joinAsGuest(mirrors[0]);
  await metricsText({ ...mirrors[0], data: cluster.data });
  const before = (await cluster.status()).release.running;

  await cluster.director.stop();
  cluster.world = ['ledger', '--set', 'guests=false', '--set', 'joins_per_second=50'];
  cluster.director = await cluster.addDirector();
  await until('the node to take them up', async () => (await cluster.status()).nodes.every(({ release }) => release && release !== before));
  cluster.add('mirror');
  await cluster.settled({ nodes: 1, mirrors: 3 });
  cluster.world = ['ledger'];
  const standby = await cluster.addDirector();
  const servers = [...(await mirrorsOf(cluster)), cluster.director, standby];
  await untilHealth(servers);
  for (const server of servers) assert.match((await joinAsGuest(server)).error, /takes no guests/);
  await play(t, { url: mirrors[0].url, name: 'Ada', credential });
  await until("the new director's rate", async () => /over 50 joins/.test((await Promise.all(Array.from({ length: 100 }, () => joinAsGuest(mirrors[1])))).at(-1).error));
});

test('health fails on every server while no tick runs', async (t) => {
  const cluster = await Cluster.start(t, { nodes: 1 });
  const servers = [...(await mirrorsOf(cluster)), cluster.director];
  await untilHealth(servers);
  const node = cluster.processOf((await cluster.status()).nodes[0]);
  node.child.kill('SIGSTOP');
  await untilHealth(servers, /ticking/);
  node.child.kill('SIGCONT');
  await untilHealth(servers);
});

test('health fails on every server while stored players cannot join', async (t) => {
  const cluster = await Cluster.start(t, { nodes: 1, world: ['ledger', '--set', 'save_seconds=0.2'] });
  const mirrors = await mirrorsOf(cluster);
  const servers = [...mirrors, cluster.director];
  await play(t, { url: cluster.url, name: 'Ada' });
  const limitFiles = (bytes) => execFileSync('prlimit', ['--pid', `${cluster.director.child.pid}`, `--fsize=${bytes}:`]);
  limitFiles(1);
  await untilHealth(servers, /store/);
  limitFiles('unlimited');
  await untilHealth(servers);
  await cluster.director.stop('SIGKILL');
  await untilHealth(mirrors, /no director/);
});
