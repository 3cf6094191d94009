// What each role costs with real processes: the source of the table in src/cluster/steering/sim/costs.h.
// It measures a small crowd and a large one, and draws a line through them.
import { setTimeout as sleep } from 'node:timers/promises';
import { Cluster } from '../../tests/server/processes/cluster.mjs';
import { program } from '../../tests/support/program.mjs';
import { admin, metric, start, until } from '../../tests/support/server.mjs';
import { cpuUs } from './cpu.mjs';

const CROWDS = [100, 1600];
const SECONDS = 15;
const TICK_US = 40000;

/** Microseconds a tick: of the home shard's ticks, and of the other roles' whole processes. */
async function measure(cluster) {
  const { mirrors, nodes } = await cluster.status();
  const roles = { mirror: mirrors, node: nodes, keeper_and_director: [cluster.director.child], log: [cluster.redis.child] };
  const totals = () => Object.values(roles).map((processes) => processes.reduce((sum, { pid }) => sum + cpuUs(pid), 0));
  const lateTicks = () => metric(cluster, 'throng_late_ticks_total');
  const lateBefore = await lateTicks();
  const before = totals();
  const began = performance.now();
  await sleep(SECONDS * 1000);
  const ticks = ((performance.now() - began) * 1000) / TICK_US;
  const costs = totals().map((total, index) => [Object.keys(roles)[index], (total - before[index]) / ticks]);
  const late = (await lateTicks()) - lateBefore;
  // A process that is kept waiting does several ticks' work at once, and so seems cheap.
  if (late > ticks / 2) console.error(`${late} ticks were late in ${SECONDS} s; these costs need a quieter machine`);
  const { shards } = await admin(cluster, 'steering');
  return { ...Object.fromEntries(costs), home: 1000 * shards.find(({ role }) => role === 'home').tick_ms };
}

const endings = [];
const cluster = await Cluster.start({ after: (end) => endings.push(end) }, { nodes: 1, world: ['views'] });
const points = [];
for (const [index, crowd] of CROWDS.entries()) {
  const count = `${crowd - (CROWDS[index - 1] ?? 0)}`;
  cluster.processes.push(start(program, ['bots', cluster.url, '--count', count, '--for', '120', '--blind', '--seed', count]));
  await until('the bots', async () => (await cluster.status()).mirrors.reduce((sum, { players }) => sum + players, 0) >= crowd);
  await sleep(8000);
  points.push(await measure(cluster));
}
await Promise.all(endings.map((end) => end()));

// Five shards and two mirrors share the fixed costs.
const copies = { mirror: 2, node: 5, log: 7 };
console.table(Object.keys(points[0]).map((role) => {
  const each = (points[1][role] - points[0][role]) / (CROWDS[1] - CROWDS[0]);
  const fixed = (points[0][role] - each * CROWDS[0]) / (copies[role] ?? 1);
  return { role, fixed_us: Math.round(fixed), player_us: Number(each.toFixed(3)) };
}));
