// What a world costs its Redis, and how it bears failures, with real processes. Arguments choose among the parts.
// $THRONG may name another build, to compare.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { play as playWithSdk } from '../../tests/support/player.mjs';
import { program } from '../../tests/support/program.mjs';
import { RedisCluster } from '../../tests/support/redis_cluster.mjs';
import { admin, askAdmin, metric, start, startRedis, startWorld, until } from '../../tests/support/server.mjs';

const TICKS_A_SECOND = 25;
const SAMPLE_SECONDS = 10;

function startZones(game, redis) {
  return startWorld([game, '--log', redis.url, '--nodes', '2', '--shards', '4']);
}

/** Adds bots, until there are `total` players. Gives a function that stops them, and gives their results. */
async function play(world, count, total = count) {
  const bots = start(program, ['bots', world.url, '--count', `${count}`, '--for', '120', '--blind', '--json']);
  await until('every player', async () => (await metric(world, 'throng_players')) === total);
  await sleep(2000);
  return async () => (await bots.stop(), JSON.parse(bots.output()));
}

/** Its own count of its CPU seconds, and of its bytes. */
function totalsOf({ port }) {
  const info = execFileSync('redis-cli', ['-p', `${port}`, 'info', 'cpu', 'stats'], { encoding: 'utf8' });
  const field = (name) => Number(new RegExp(`^${name}:([\\d.]+)`, 'm').exec(info)[1]);
  return {
    seconds: performance.now() / 1000,
    cpu: field('used_cpu_sys') + field('used_cpu_user'),
    bytesIn: field('total_net_input_bytes'),
    bytesOut: field('total_net_output_bytes'),
  };
}

/** For each server, those totals for a second. */
async function sample(...servers) {
  const before = servers.map(totalsOf);
  await sleep(SAMPLE_SECONDS * 1000);
  return servers.map(totalsOf).map((after, index) => {
    const grown = (key) => after[key] - before[index][key];
    return Object.fromEntries(Object.keys(after).map((key) => [key, grown(key) / grown('seconds')]));
  });
}

const percent = (share) => `${(share * 100).toFixed(1)}%`;
const microseconds = (seconds) => `${(seconds * 1e6).toFixed(2)} us`;

async function players(redis) {
  const world = await startZones('views', redis);
  await sleep(2000);
  const [none] = await sample(redis);
  const finish = await play(world, 100);
  const [few] = await sample(redis);
  const { input_latency_ms_p50, input_latency_ms_p99 } = await finish();
  await until('them to go', async () => (await metric(world, 'throng_players')) === 0);
  const finishMany = await play(world, 1000);
  const [many] = await sample(redis);
  const further = (key) => (many[key] - few[key]) / (900 * TICKS_A_SECOND);
  console.log(`Four zones take ${percent(none.cpu)} of Redis' core with no players, ${percent(few.cpu)} with 100, and ${percent(many.cpu)} with 1,000`);
  console.log(`A further player, a tick: ${microseconds(further('cpu'))}, ${further('bytesIn').toFixed(0)} bytes in, ${further('bytesOut').toFixed(0)} out`);
  console.log(`Input latency among 100: ${input_latency_ms_p50} ms at the median, ${input_latency_ms_p99} ms at the 99th percentile`);
  await finishMany();
  return world;
}

function cpuSecondsOf({ pid }) {
  const nanosecondsOf = (thread) => parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, 'utf8'), 10);
  return readdirSync(`/proc/${pid}/task`).reduce((total, thread) => total + nanosecondsOf(thread), 0) / 1e9;
}

/** world/traffic.c says when each phase begins. A phase's cost is what it adds to the quiet one. */
async function traffic(redis) {
  const ROUNDS = 6;
  const world = await startZones('build/worlds/traffic', redis);
  const { nodes } = await until('both nodes', async () => {
    const status = await admin(world, 'status');
    return status.nodes.length === 2 && status;
  });
  const marks = [];
  world.child.stderr.on('data', (text) => {
    const [, phase, taken] = /phase (\d) begins, with (\d+)/.exec(text) ?? [];
    const nodesCpu = () => nodes.map(cpuSecondsOf).reduce((a, b) => a + b);
    if (phase) marks.push({ ...totalsOf(redis), nodes: nodesCpu(), phase: Number(phase), taken: Number(taken) });
  });
  await until('a round to warm up', () => marks.some(({ phase }) => phase === 3));
  await until('the quiet phase', () => marks.at(-1).phase === 0);
  marks.splice(0, marks.length - 1);
  const handoffsBefore = await metric(world, 'throng_handoffs_total');
  await until('every round', () => marks.length > 4 * ROUNDS, 120);
  await sleep(500);
  const handoffs = (await metric(world, 'throng_handoffs_total')) - handoffsBefore;

  const sum = (phase, key) => marks.slice(1).reduce((total, mark, at) => total + (marks[at].phase === phase ? mark[key] - marks[at][key] : 0), 0);
  const added = (phase, key) => sum(phase, key) - (sum(0, key) * sum(phase, 'seconds')) / sum(0, 'seconds');
  const report = (what, phase, count) =>
    console.log(`${what}: ${microseconds(added(phase, 'cpu') / count)} of Redis, ${microseconds(added(phase, 'nodes') / count)} of the nodes (${count} of them)`);
  // Some events arrive in the phase after the one that sent them.
  const events = marks.at(-1).taken - marks[0].taken;
  report('An event between shards, 1 to a batch', 1, Math.round(events / 101));
  report('An event between shards, 100 to a batch', 2, Math.round((events * 100) / 101));
  report('A hand-off, 25 to a batch', 3, handoffs);
  return world;
}

async function masters(cluster) {
  const world = await startZones('views', cluster);
  const finishes = [];
  for (const [count, total] of [[100, 100], [900, 1000]]) {
    finishes.push(await play(world, count, total));
    const cpus = (await sample(...cluster.members)).map(({ cpu }) => cpu);
    const all = cpus.reduce((a, b) => a + b);
    console.log(`With ${total} players, three masters do ${cpus.map((cpu) => percent(cpu / all)).join(', ')} of the work, which is ${percent(all)} of a core`);
  }
  await Promise.all(finishes.map((finish) => finish()));
  return world;
}

async function nodeDeath(redis) {
  const world = await startZones('views', redis);
  const finish = await play(world, 1000);
  process.kill((await admin(world, 'status')).nodes[0].pid, 'SIGKILL');
  await sleep(4000);
  const { input_latency_ms_max, connected, reconnects } = await finish();
  console.log(`After kill -9 of a node, the longest input took ${input_latency_ms_max} ms; ${connected} of 1000 played on, with ${reconnects} reconnections`);
  return world;
}

/** The longest input is one from just before the death, so what it took beyond the outage is the time to resume. */
async function redisDeath(redis) {
  const world = await startZones('views', redis);
  const finish = await play(world, 1000);
  const died = Date.now();
  await redis.stop('SIGKILL');
  await sleep(2000);
  Object.assign(redis, await startRedis({ port: redis.port }));
  const outage = new Date(/(\d+ \w+ \d+ [\d:.]+) \* Ready/.exec(redis.output())[1]) - died;
  await sleep(6000);
  const { input_latency_ms_max, connected, reconnects } = await finish();
  const resumed = reconnects ? '' : `play resumed ${input_latency_ms_max - outage} ms after it was back; `;
  console.log(`After kill -9 of Redis, ${resumed}${connected} of 1000 played on, with ${reconnects} reconnections`);
  return world;
}

/** Sends an input every tick, and gives a function that says for how long, in all and at most, none took effect. */
function timePauses(client) {
  let [gold, since, pauses] = [undefined, performance.now(), []];
  const timers = [
    setInterval(() => client.send('count', {}), 1000 / TICKS_A_SECOND),
    setInterval(() => {
      const now = client.get('person', client.avatar)?.fields.gold;
      if (now === gold) return;
      pauses.push(Math.max(performance.now() - since - 1000 / TICKS_A_SECOND, 0));
      [gold, since] = [now, performance.now()];
    }, 2),
  ];
  timers.forEach((timer) => timer.unref());
  return () => {
    const all = pauses.splice(0);
    const lost = all.filter((ms) => ms > 80).reduce((a, b) => a + b, 0);
    return `${lost.toFixed(0)} ms in all (the longest pause ${Math.max(...all).toFixed(0)} ms)`;
  };
}

/** One player sends what crashes or hangs the game: once, and then a hundred at a time for as long as they may join. */
async function faults(redis) {
  let world;
  for (const [where, flags] of [['Redis', ['--log', redis.url, '--from-save']], ['No Redis', []]]) {
    for (const [word, copies] of [['crash', 1], ['crash', 100], ['hang', 100]]) {
      await world?.stop();
      world = await startWorld(['brittle', '--nodes', '2', ...flags]);
      const clients = [];
      const join = (options) => playWithSdk({ after: (close) => clients.push(close) }, { url: world.url, ...options });
      const [near, far] = await Promise.all(['West', 'East'].map(async (name) => timePauses(await join({ name }))));
      const { credential } = await askAdmin(world, 'join', { name: 'Vandal', account: 'Vandal' });
      await sleep(1500);
      [near, far].forEach((report) => report());
      for (let visit = 0; visit < (copies > 1 ? 2 : 1); visit++) {
        const vandal = await join({ name: 'Vandal', credential });
        for (let count = 0; count < copies; count++) vandal.send('order', { word });
        await (copies > 1 ? until('a refusal', () => vandal.state === 'refused') : sleep(1000));
      }
      await sleep(1500);
      console.log(`${where}, ${copies} x ${word}: a player in that zone lost ${near()}, and one on another node ${far()}`);
      clients.forEach((close) => close());
    }
  }
  return world;
}

const parts = { players, traffic, masters, node: nodeDeath, redis: redisDeath, faults };
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts)) {
  const redis = await (name === 'masters' ? RedisCluster.start({ replicas: 0 }) : startRedis());
  const world = await parts[name](redis);
  await world.stop();
  await redis.stop();
}
