import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { program } from '../../tests/support/program.mjs';
import { admin, metric, start, startRedis, startWorld, until } from '../../tests/support/server.mjs';

const redis = await startRedis();
const world = await startWorld(['views', '--log', redis.url, '--nodes', '2', '--shards', '4']);

async function play(count) {
  const bots = start(program, ['bots', world.url, '--count', `${count}`, '--for', '60', '--blind', '--json']);
  await until('every player', async () => (await metric(world, 'throng_players')) === count);
  await sleep(2000);
  return async () => (await bots.stop(), JSON.parse(bots.output()));
}

function redisTotals() {
  const info = execFileSync('redis-cli', ['-p', `${redis.port}`, 'info'], { encoding: 'utf8' });
  const field = (name) => Number(new RegExp(`^${name}:([\\d.]+)`, 'm').exec(info)[1]);
  return [field('used_cpu_sys') + field('used_cpu_user'), field('total_net_input_bytes'), field('total_net_output_bytes')];
}

const PLAYERS = 1000;
const finish = await play(PLAYERS);
const before = redisTotals();
await sleep(10000);
const [cpu, bytesIn, bytesOut] = redisTotals().map((total, index) => (total - before[index]) / (10 * 25 * PLAYERS));
console.log(
  `Redis, for a player and a tick: ${(cpu * 1e6).toFixed(1)} us, ${bytesIn.toFixed(0)} bytes in, ${bytesOut.toFixed(0)} out`,
);

process.kill((await admin(world, 'status')).nodes[0].pid, 'SIGKILL');
await sleep(4000);
const { input_latency_ms_max, connected, reconnects } = await finish();
console.log(
  `After kill -9 of a node, the longest input took ${input_latency_ms_max} ms; ${connected} of ${PLAYERS} played on, with ${reconnects} reconnections`,
);
await world.stop();
await redis.stop();
