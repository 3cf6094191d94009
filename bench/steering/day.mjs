// The last day of a trace, compressed, with real processes and bots; and what the model predicts for it.
// Usage: node bench/steering/day.mjs TRACE, where TRACE has a header, and then a time and a count every five minutes.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { program, scratchFolder, throngJson } from '../../tests/support/program.mjs';
import { admin, start, startRedis, until, withUrl } from '../../tests/support/server.mjs';
import { cpuUs } from './cpu.mjs';

const SECONDS = 288;
const PEAK = 600;
const BATCH = 20;
const SETTINGS = 'players_per_mirror: 100, players_per_shard: 200, calm_seconds: 10, hosters: {here: {region: first, capacity: 30, startup_seconds: 2}}';

const day = readFileSync(process.argv[2], 'utf8').trim().split('\n').slice(-SECONDS).map((row) => Number(row.split(',')[1]));
const crowd = day.map((players) => BATCH * Math.round((players / Math.max(...day)) * (PEAK / BATCH)));

function predict() {
  const trace = join(scratchFolder(), 'day.csv');
  writeFileSync(trace, `time,players\n${crowd.map((players, second) => `${1.8e9 + second},${players}\n`).join('')}`);
  const found = throngJson(['bench', 'steering', '--trace', trace, '--days', `${SECONDS / 86400}`, '--step', '1s', '--steering', SETTINGS, '--runs', 'forecast']);
  const { mirrors, nodes, keeper, log } = found.modelled_cpu_seconds;
  return {
    held_percent: 100 * found.contracts_held,
    mirror_seconds: 3600 * found.mirror_hours,
    node_seconds: 3600 * found.node_hours,
    starts: found.runs[0].starts,
    mirrors_cpu_seconds: mirrors,
    nodes_cpu_seconds: nodes,
    keeper_cpu_seconds: keeper,
    log_cpu_seconds: log,
  };
}

const redis = await startRedis();
const data = scratchFolder();
const flags = ['--log', redis.url, '--http', '127.0.0.1:0', '--data', data, '--set', `steering={${SETTINGS}}`];
const world = { ...(await withUrl(start(program, ['director', 'views', ...flags]))), data };
const playersOf = ({ servers }) => servers.reduce((sum, { players }) => sum + (players ?? 0), 0);
const batches = [];
const leaving = [];

function setCrowd(players) {
  while (batches.length * BATCH < players)
    batches.push(start(program, ['bots', world.url, '--count', `${BATCH}`, '--for', `${2 * SECONDS}`, '--blind', '--json']));
  while (batches.length * BATCH > players) {
    const bots = batches.shift();
    leaving.push(bots.stop().then(() => JSON.parse(bots.output())));
  }
}

/** The processor time of each process so far, by its role and pid. */
async function readCpu() {
  const { mirrors, nodes } = await admin(world, 'status');
  const roles = { mirrors, nodes, keeper: [world.child], log: [redis.child] };
  return Object.entries(roles).flatMap(([role, each]) => each.map(({ pid }) => ({ role, pid, us: cpuUs(pid) })));
}

async function play() {
  const happened = Object.fromEntries(Object.keys(predicted).map((key) => [key, 0]));
  const lastCpu = new Map((await readCpu()).map(({ pid, us }) => [pid, us]));
  const startsSoFar = () => world.errors().match(/start a (node|mirror)/g).length;
  const startsBefore = startsSoFar();
  const began = performance.now();
  let served = 0;
  for (const [second, wanted] of crowd.entries()) {
    setCrowd(wanted);
    await sleep(began + (second + 1) * 1000 - performance.now());
    const now = await admin(world, 'steering');
    served += Math.min(playersOf(now), wanted);
    for (const { role } of now.servers) happened[`${role}_seconds`]++;
    for (const { role, pid, us } of (await readCpu()).filter((each) => each.us > 0)) {
      happened[`${role}_cpu_seconds`] += (us - (lastCpu.get(pid) ?? 0)) / 1e6;
      lastCpu.set(pid, us);
    }
  }
  return { ...happened, starts: startsSoFar() - startsBefore, held_percent: (100 * served) / crowd.reduce((sum, each) => sum + each) };
}

const predicted = predict();
await until('a mirror', async () => (await admin(world, 'status')).mirrors.length);
setCrowd(crowd[0]);
await until('the first crowd', async () => playersOf(await admin(world, 'steering')) >= crowd[0]);
// The model begins settled too.
await sleep(40000);
const happened = await play();
setCrowd(0);
const bots = await Promise.all(leaving);
await world.stop();
await redis.stop();

const rounded = (value) => Number(value.toFixed(2));
console.table(Object.fromEntries(Object.keys(predicted).map((key) => [key, { predicted: rounded(predicted[key]), happened: rounded(happened[key]) }])));
const total = (key) => bots.reduce((sum, each) => sum + each[key], 0);
console.log(`${total('count')} bots, from ${Math.min(...crowd)} to ${PEAK} at a time: ${total('reconnects')} reconnections, ${total('avatars_lost')} avatars lost`);
