// The two matches run at the same time, with the same bots, so whatever else the machine is doing
// weighs on both.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isolated } from '../../tests/support/isolated.mjs';
import { startBots, startMatch, startStockServer } from '../../tests/bridges/quake/openarena.mjs';

const [seconds, resultFile] = process.argv.slice(2);
const FRAME_MS = 50;
const WARM_UP_SECONDS = 3;

const round = (value, places = 2) => Number(value.toFixed(places));

function cpuMs(pid) {
  const threads = readdirSync(`/proc/${pid}/task`);
  const times = threads.map((id) => readFileSync(`/proc/${pid}/task/${id}/schedstat`, 'utf8').split(' ')[0]);
  return times.reduce((sum, nanoseconds) => sum + nanoseconds / 1e6, 0);
}

/** CPU milliseconds in each frame's time, for each named process. */
async function measureCpu(pids) {
  const began = performance.now();
  const before = Object.values(pids).map(cpuMs);
  await sleep(seconds * 1000);
  const frames = (performance.now() - began) / FRAME_MS;
  return Object.fromEntries(Object.entries(pids).map(([name, pid], at) => [name, round((cpuMs(pid) - before[at]) / frames)]));
}

async function finish(bots) {
  const results = await bots.finish();
  assert.deepEqual([results.connected, results.errors], [results.count, 0], bots.errors());
  return results;
}

async function compare({ players, spectators = 0, moves = 1 }) {
  const stock = await startStockServer(['set fraglimit 0', 'map oa_dm1']);
  const match = await startMatch(['--set', 'fraglimit=0']);
  const [{ udp, pid }] = match.mirrors;
  const join = (place, count, warmUp, ...flags) =>
    count && startBots(place, ['--count', `${count}`, '--warm-up', `${warmUp}`, '--blind', ...flags]);
  // A stock server lets in only ten a second, so the mirror's players warm up for that much longer.
  const [onStock, onMirror] = await Promise.all([
    join(stock.udp, players, WARM_UP_SECONDS, '--moves', `${moves}`),
    join(udp, players, WARM_UP_SECONDS + Math.max(players / 10 - 1, 0), '--moves', `${moves}`),
  ]);
  const watching = await join(udp, spectators, 2, '--spectate');
  const cpu = await measureCpu({ stock_ms: stock.child.pid, game_ms: match.game_pid, redis_ms: match.redis_pid, mirror_ms: pid });
  const [theirs, ours, watched] = await Promise.all([onStock, onMirror, watching].map((bots) => bots && finish(bots)));
  await Promise.all([stock.stop('SIGTERM'), match.stop()]);
  const seen = (side, results) =>
    results && {
      [`${side}_per_second`]: round(results.snapshots_per_second, 1),
      [`${side}_bytes`]: round(results.bytes_per_snapshot, 0),
      [`${side}_kbps`]: round((results.bytes_per_second * (players + (side === 'stock' ? 0 : spectators)) * 8) / 1000, 0),
      [`${side}_latency_ms`]: results.input_latency_ms_p50,
    };
  const row = { players, spectators, moves, ...cpu, ...seen('stock', theirs), ...seen('mirror', watched || ours) };
  if (watched) row.mirror_latency_ms = ours.input_latency_ms_p50;
  console.error(JSON.stringify(row));
  return row;
}

async function inTurn(cases) {
  const rows = [];
  for (const each of cases) rows.push(await compare(each));
  return rows;
}

isolated(async () => {
  const [idle, ...players] = await inTurn([0, 8, 24, 40, 63].map((count) => ({ players: count })));
  const full = players.at(-1);
  const spectators = [full, ...(await inTurn([400, 937].map((count) => ({ players: 63, spectators: count }))))];
  const fast = await compare({ players: 63, moves: 4 });
  const crowd = spectators.at(-1);
  writeFileSync(resultFile, JSON.stringify({ players, spectators }));
  const share = (row) => `${row.game_ms} ms a frame against ${row.stock_ms}: ${round(row.game_ms / row.stock_ms)} of stock`;
  console.log(`Game server with no players: ${share(idle)}`);
  console.log(`With 63 players: ${share(full)}; with Redis and the mirror, ${round((full.game_ms + full.redis_ms + full.mirror_ms) / full.stock_ms)}`);
  console.log(`With 63 players who make 120 moves a second: ${share(fast)}`);
  console.log(`With 63 players and 937 spectators: ${share(crowd)}`);
  console.log(`One mirror with those 1,000 viewers: ${round(crowd.mirror_ms / FRAME_MS)} of a core, ${crowd.mirror_per_second} snapshots a second each`);
  console.log(`Snapshot size against stock: ${round(full.mirror_bytes / full.stock_bytes)} for players, ${round(crowd.mirror_bytes / crowd.stock_bytes)} for spectators`);
});
