// Usage: node measure.mjs PLAYERS [battle] [websocket]
// In a battle they are all in a 60 m square, with jitter and the default bandwidth.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { program, scratchFolder } from '../../tests/support/program.mjs';
import { metric, start, until, withUrl } from '../../tests/support/server.mjs';

const players = Number(process.argv[2]);
const [isBattle, isWebSocket] = ['battle', 'websocket'].map((word) => process.argv.includes(word));
const [SETTLE_SECONDS, SECONDS, WITNESSES] = [6, 20, 16];
const settings = isBattle ? ['bounds=[0, 0, 60, 60]', 'jitter=1', 'bandwidth=64000'].flatMap((each) => ['--set', each]) : [];
const data = scratchFolder();
const places = ['--http', '127.0.0.1:0', '--udp', '127.0.0.1:0', '--data', data];
const world = await withUrl(start('taskset', ['-c', '0', program, 'run', 'views', ...places, ...settings]));
world.data = data;

/** Of the world's own process and its nodes. */
function sumOver(file, take) {
  const { pid } = world.child;
  const nodes = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
  return [pid, ...nodes].reduce((sum, each) => sum + take(readFileSync(`/proc/${each}/${file}`, 'utf8')), 0);
}

async function read() {
  const reading = {
    seconds: performance.now() / 1000,
    cpuSeconds: sumOver('stat', (text) => (Number(text.split(' ')[13]) + Number(text.split(' ')[14])) / 100),
    kilobytes: sumOver('status', (text) => Number(/VmHWM:\s*(\d+)/.exec(text)[1])),
  };
  for (const name of ['tick_seconds_count', 'late_ticks_total', 'sent_bytes_total', 'sent_packets_total']) {
    reading[name] = await metric(world, `throng_${name}`, 'mirror');
  }
  return reading;
}

const onOtherCore = (...command) => start('taskset', ['-c', '1', ...command]);
const udpBots = (count, ...flags) => onOtherCore(program, 'bots', world.url, '--count', `${count}`, '--for', '120', '--json', ...flags);

const empty = await read();
// Blind bots cost the server the same, and one core could not decode for them all.
const crowd = players - WITNESSES;
const bots = isWebSocket ? onOtherCore(process.execPath, 'bench/players/browsers.mjs', world.url, `${crowd}`) : udpBots(crowd, '--blind');
await until('the crowd', async () => (await metric(world, 'throng_players')) === crowd);
await sleep(SETTLE_SECONDS * 1000);
// These decode, and join late so that what they report is of the full world.
const witnesses = udpBots(WITNESSES);
await until('every player', async () => (await metric(world, 'throng_players')) === players);
const before = await read();
await sleep(SECONDS * 1000);
const after = await read();
const shed = await metric(world, 'throng_shed_ratio');
await witnesses.stop();
await bots.stop();
await world.stop();

const change = (name) => after[name] - before[name];
const sealedBytes = change('sent_bytes_total') / change('sent_packets_total');
const floorArgs = ['-c', '0', 'build/bench/players/packet_floor', `${players}`, `${Math.round(sealedBytes) - (isWebSocket ? 0 : 19)}`];
const datagrams = change('sent_packets_total') / change('tick_seconds_count') / players;
const floor = Number(execFileSync('taskset', floorArgs));
const cost = (change('cpuSeconds') * 1e6) / change('tick_seconds_count') / players;
const [crowds, witnessed] = [bots, witnesses].map((each) => JSON.parse(each.output()));
const rounded = (value) => Number(value.toPrecision(3));
console.table({
  'players connected': crowds.connected + witnessed.connected,
  errors: crowds.errors + witnessed.errors,
  'ticks a second': rounded(change('tick_seconds_count') / change('seconds')),
  'late ticks, %': rounded((100 * change('late_ticks_total')) / change('tick_seconds_count')),
  'core in use, %': rounded((100 * change('cpuSeconds')) / change('seconds')),
  'shed, %': rounded(100 * shed),
  'snapshots a second': rounded(witnessed.snapshots_per_second),
  'bytes a player a second': rounded(change('sent_bytes_total') / change('seconds') / players),
  'input latency p99, ms': witnessed.input_latency_ms_p99,
  'bytes a datagram': rounded(sealedBytes),
  'datagrams a snapshot': rounded(datagrams),
  'us a player a tick': rounded(cost),
  'packet floor, us': rounded(floor),
  'times the floor': rounded(cost / floor),
  'KB a player, at the peak': rounded((after.kilobytes - empty.kilobytes) / players),
});
