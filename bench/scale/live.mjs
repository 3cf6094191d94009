// Checks virtual time against life: the same world, with real processes and bots over UDP.
import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { Cluster } from '../../tests/server/processes/cluster.mjs';
import { program } from '../../tests/support/program.mjs';
import { RedisCluster } from '../../tests/support/redis_cluster.mjs';
import { metric, start, until } from '../../tests/support/server.mjs';
import { cpuUs } from '../steering/cpu.mjs';

const PLAYERS = Number(process.env.LIVE_PLAYERS ?? 2500);
const SECONDS = 15;

const virtual = JSON.parse(execFileSync(program, ['bench', 'scale', '--players', `${PLAYERS}`, '--seconds', `${SECONDS}`, '--json']));

const endings = [];
const side = Math.round(Math.sqrt(0.9 * PLAYERS * 250));
const redis = await RedisCluster.start({ replicas: 0 });
const cluster = await Cluster.start(
  { after: (end) => endings.push(end) },
  { nodes: 2, zones: 1, redis, world: ['scale', '--set', `bounds=[0, 0, ${side}, ${side}]`] },
);
cluster.processes.push(start(program, ['bots', cluster.url, '--count', `${PLAYERS}`, '--for', '120', '--blind']));
await until('the bots', async () => (await cluster.status()).mirrors.reduce((sum, { players }) => sum + players, 0) >= PLAYERS);
await sleep(6000);

const { mirrors, nodes } = await cluster.status();
const roles = { node: nodes, mirror: mirrors, director: [cluster.director.child], redis: redis.members.map((member) => member.process.child) };
const totals = () => Object.values(roles).map((processes) => processes.reduce((sum, { pid }) => sum + cpuUs(pid), 0));
const lateBefore = await metric(cluster, 'throng_late_ticks_total');
const before = totals();
const began = performance.now();
await sleep(SECONDS * 1000);
const playerTicks = (PLAYERS * (performance.now() - began)) / 40;
const rows = totals().map((total, index) => {
  const role = Object.keys(roles)[index];
  const live = (total - before[index]) / playerTicks;
  const modelled = virtual.cpu_us_by_role[role];
  return { role, live_us: Number(live.toFixed(2)), virtual_us: modelled, ratio: Number((live / modelled).toFixed(2)) };
});
console.log(`${PLAYERS} players; ${(await metric(cluster, 'throng_late_ticks_total')) - lateBefore} late ticks`);
console.table(rows);
await Promise.all(endings.map((end) => end()));
