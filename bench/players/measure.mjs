// Usage: node measure.mjs PLAYERS
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { program, scratchFolder } from '../../tests/support/program.mjs';
import { metric, start, until, withUrl } from '../../tests/support/server.mjs';

const players = Number(process.argv[2]);
const [SETTLE_SECONDS, SECONDS] = [4, 20];
const places = ['--http', '127.0.0.1:0', '--udp', '127.0.0.1:0', '--data', scratchFolder()];
const world = await withUrl(start('taskset', ['-c', '0', program, 'run', 'views', ...places]));

async function read() {
  const folder = `/proc/${world.child.pid}`;
  const times = readFileSync(`${folder}/stat`, 'utf8').split(' ');
  const reading = {
    seconds: performance.now() / 1000,
    cpuSeconds: (Number(times[13]) + Number(times[14])) / 100,
    kilobytes: Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`${folder}/status`, 'utf8'))[1]),
  };
  for (const name of ['tick_seconds_count', 'late_ticks_total', 'sent_bytes_total', 'sent_packets_total']) {
    reading[name] = await metric(world, `throng_${name}`, 'mirror');
  }
  return reading;
}

const empty = await read();
// Blind bots cost the server the same, and one core could not decode for them all.
const bots = start('taskset', ['-c', '1', program, 'bots', world.url, '--count', `${players}`, '--for', '120', '--blind', '--json']);
await until('every player', async () => (await metric(world, 'throng_players')) === players);
await sleep(SETTLE_SECONDS * 1000);
const before = await read();
await sleep(SECONDS * 1000);
const after = await read();
await bots.stop();
await world.stop();

const change = (name) => after[name] - before[name];
const sealedBytes = change('sent_bytes_total') / change('sent_packets_total');
const floorArgs = ['-c', '0', 'build/bench/players/packet_floor', `${players}`, `${Math.round(sealedBytes) - 19}`];
const floor = Number(execFileSync('taskset', floorArgs));
const cost = (change('cpuSeconds') * 1e6) / change('tick_seconds_count') / players;
const { connected, errors } = JSON.parse(bots.output());
const rounded = (value) => Number(value.toPrecision(3));
console.table({
  'players connected': connected,
  errors,
  'ticks a second': rounded(change('tick_seconds_count') / change('seconds')),
  'late ticks, %': rounded((100 * change('late_ticks_total')) / change('tick_seconds_count')),
  'core in use, %': rounded((100 * change('cpuSeconds')) / change('seconds')),
  'bytes a datagram': rounded(sealedBytes),
  'us a player a tick': rounded(cost),
  'packet floor, us': rounded(floor),
  'times the floor': rounded(cost / floor),
  'KB a player, at the peak': rounded((after.kilobytes - empty.kilobytes) / players),
});
