// What the fight of examples/siege costs its busiest shard, as the zone gains replicas.
import { cpSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { scratchFolder } from '../../tests/support/program.mjs';
import { admin, metric, startWorld, until } from '../../tests/support/server.mjs';

const [SOLDIERS, SETTLE_SECONDS, SECONDS] = [10000, 15, 5];
const folder = scratchFolder();
cpSync('examples/siege', folder, { recursive: true });
const zonesOf = async (world) => (await admin(world, 'status')).shards.filter(({ role }) => role === 'zone');

async function msATick(world, { id }) {
  const read = () => Promise.all(['cpu_seconds_total', 'seconds_count'].map((name) => metric(world, `throng_tick_${name}`, `shard="${id}"`)));
  const before = await read();
  await sleep(SECONDS * 1000);
  const after = await read();
  return ((after[0] - before[0]) * 1000) / (after[1] - before[1]);
}

async function measure(replicas) {
  const world = await startWorld([folder, '--set', `soldiers=${SOLDIERS}`]);
  const zone = await until('a zone', async () => (await zonesOf(world))[0]);
  for (let count = 1; count < replicas; count++) await admin(world, 'add-replica', { shard: zone.id });
  await sleep(SETTLE_SECONDS * 1000);
  const times = await Promise.all((await zonesOf(world)).map((each) => msATick(world, each)));
  await world.stop();
  return { replicas: times.length, 'busiest, ms a tick': Number(Math.max(...times).toPrecision(2)) };
}

console.table([await measure(1), await measure(2), await measure(4)]);
